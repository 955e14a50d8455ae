#include "comparison/saved_points.hpp"

#include <fmt/core.h>
#include <link.h>

#include <bitbudget/error.hpp>
#include <cerrno>
#include <fstream>
#include <set>
#include <sstream>

#include "comparison/rows.hpp"

namespace bitbudget {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

std::string file_digest(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string block(1 << 16, '\0');
  std::string digests;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    digests += digest(std::string_view(block).substr(0, stream.gcount()));
  return digest(digests);
}

void add_paths(std::vector<fs::path>& files, const Settings& table,
               const std::vector<Option>& options) {
  const Settings filled = table.checked(options);
  for (const Option& option : options) {
    if (option.type == Option::Type::path && filled.has(option.name))
      files.push_back(filled.path(option.name));
  }
}

}  // namespace

std::optional<std::string> scenario_digest(const ComparedScenario& compared,
                                           const Registry& registry) {
  const Scenario& scenario = compared.scenario;
  std::vector<fs::path> files;
  if (!compared.file.empty()) files.push_back(compared.file);
  add_paths(files, scenario.target, registry.target(scenario.target_kind, "").options);
  for (const ApproximatorOffer& offer : registry.offers().approximators)
    add_paths(files, scenario.approximators.table(offer.name), offer.options);

  std::string digests = digest(compared.wording);
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file)) return std::nullopt;
    digests += file_digest(file);
  }
  return digest(digests);
}

std::string program_digest() {
  std::vector<fs::path> files{"/proc/self/exe"};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        static_cast<std::vector<fs::path>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &files);
  std::set<std::string> sorted;
  for (const fs::path& file : files) sorted.insert(file_digest(file));
  std::string digests;
  for (const std::string& each : sorted) digests += each;
  return digest(digests);
}

SavedPoints::SavedPoints(fs::path folder, std::string program)
    : folder_(std::move(folder)), program_(std::move(program)) {}

fs::path SavedPoints::file(const std::string& key) const {
  return folder_ / (digest(program_ + key) + ".point");
}

std::optional<ComparisonRow> SavedPoints::find(const std::string& key) const {
  if (folder_.empty() || key.empty()) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(file(key), std::ios::binary).rdbuf();
  const std::string text = bytes.str();
  // The digest in front exposes what a crash or a full disk left behind.
  const std::size_t length = digest("").size();
  if (text.size() < length || !text.starts_with(digest(text.substr(length)))) return std::nullopt;
  return unpacked(text.substr(length));
}

void SavedPoints::save(const std::string& key, const ComparisonRow& row) const {
  if (folder_.empty() || key.empty()) return;
  std::error_code failure;
  fs::create_directories(folder_, failure);
  const std::string bytes = packed(row);
  std::ofstream stream(file(key), std::ios::binary);
  stream << digest(bytes) << bytes;
  stream.close();
  if (stream) return;
  if (!failure) failure.assign(errno, std::generic_category());
  throw InputError(fmt::format("cannot save a point in '{}': {}; choose another --output",
                               folder_.string(), failure.message()));
}

}  // namespace bitbudget
