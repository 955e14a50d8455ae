#include "output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <bitbudget/error.hpp>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace bitbudget::app {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_folder(const fs::path& folder, const std::string& reason) {
  throw InputError(
      fmt::format("cannot write to '{}': {}; choose another --output", folder.string(), reason));
}

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

bool is_ours(const fs::path& file, const std::string& signature) {
  if (!fs::is_regular_file(fs::symlink_status(file))) return false;
  std::ifstream stream(file);
  for (const char wanted : signature) {
    if (wanted == '#') {
      long number = 0;
      stream >> number;
    } else if (char found = 0; wanted != ' ' && stream >> found && found != wanted) {
      return false;
    }
  }
  return !stream.fail();
}

/// Files wait in a hidden folder beside their places, from where renaming cannot run out of space.
class Staging {
 public:
  explicit Staging(const fs::path& folder) : folder_(folder) {
    std::string pattern = folder / ".bitbudget-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw_errno();
    staging_ = pattern;
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Undoes the renames unless all of them were made.
  ~Staging() {
    std::error_code failure;
    while (!renames_.empty() && !failure) {
      fs::rename(renames_.back().second, renames_.back().first, failure);
      renames_.pop_back();
    }
    if (!failure) fs::remove_all(staging_, failure);
  }

  void install(const std::vector<OutputFile>& files) {
    for (const OutputFile& file : files) {
      std::ofstream stream(staging_ / file.name, std::ios::binary);
      stream << file.text;
      stream.close();
      if (!stream) throw_errno();
    }
    for (const OutputFile& file : files) {
      const fs::path place = folder_ / file.name;
      if (fs::exists(place)) rename(place, staging_ / (file.name + ".old"));
      rename(staging_ / file.name, place);
    }
    renames_.clear();
  }

 private:
  void rename(const fs::path& from, const fs::path& to) {
    fs::rename(from, to);
    renames_.emplace_back(from, to);
  }

  fs::path folder_;
  fs::path staging_;
  std::vector<std::pair<fs::path, fs::path>> renames_;
};

}  // namespace

void check_output(const fs::path& folder, const std::vector<OutputFile>& files) {
  try {
    fs::path nearest = fs::absolute(folder);
    while (!fs::exists(fs::symlink_status(nearest))) nearest = nearest.parent_path();
    if (!fs::is_directory(nearest)) refuse_folder(folder, nearest.string() + " is no folder");
    if (access(nearest.c_str(), W_OK | X_OK) != 0) throw_errno();

    for (const OutputFile& file : files) {
      const fs::path place = folder / file.name;
      if (fs::exists(fs::symlink_status(place)) && !is_ours(place, file.signature)) {
        throw InputError(
            fmt::format("{} exists, and bitbudget did not write it; move it, or choose another "
                        "--name or --output",
                        place.string()));
      }
    }
  } catch (const std::system_error& error) {
    refuse_folder(folder, error.code().message());
  }
}

void write_output(const fs::path& folder, const std::vector<OutputFile>& files) {
  check_output(folder, files);
  try {
    fs::create_directories(folder);
    Staging(folder).install(files);
  } catch (const std::system_error& error) {
    refuse_folder(folder, error.code().message());
  }
}

}  // namespace bitbudget::app
