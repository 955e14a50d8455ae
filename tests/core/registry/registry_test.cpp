#include <algorithm>
#include <bitbudget/registry.hpp>

#include "support/refusal.hpp"
#include "support/workspace.hpp"

namespace bitbudget {
namespace {

using testing::check_refusal;

void check_load_refused(const std::filesystem::path& library, const std::string& cause) {
  check_refusal([&] { Registry::standard().load(library); }, {library.string(), cause});
}

TEST_CASE("our own plugins are found beside the library, once, and sorted") {
  Registry registry = Registry::standard();
  const std::size_t count = registry.offers().cost_models.size();
  registry.load_folder(registry.origin("bits").parent_path() / ".");
  CHECK(registry.offers().cost_models.size() == count);
  CHECK(std::ranges::is_sorted(registry.offers().cost_models, {}, &CostModelOffer::name));
  CHECK(registry.target("formula", "here").name == "formula");
  check_refusal([&] { void(registry.cost_model("flsh", "a.toml:3")); },
                {"a.toml:3", "'flsh'", "did you mean 'flash'"});
}

TEST_CASE("a faulty library is named with its fault") {
  check_load_refused(FAULTY_DIR "/other_version.so", "interface version 999");
  check_load_refused(FAULTY_DIR "/other_abi.so", "ABI");
  check_load_refused(FAULTY_DIR "/no_handshake.so", "no handshake");
  check_load_refused(FAULTY_DIR "/missing_symbol.so", "defined_nowhere");
  check_load_refused(FAULTY_DIR "/throwing.so", "out of licences");
}

TEST_CASE("files that are no whole, new plugin are refused") {
  testing::Workspace workspace;
  const std::filesystem::path copy = workspace.path() / "copy.so";
  std::filesystem::copy_file(Registry::standard().origin("bits"), copy);
  const std::string bytes = workspace.read("copy.so");
  check_load_refused(copy, "already offered by");
  check_load_refused(workspace.write("cut.so", bytes.substr(0, bytes.size() / 3)), "truncated");
  check_load_refused(workspace.write("stub.so", bytes.substr(0, 9)), "truncated");
  check_load_refused(workspace.write("notes.so", "some text"), "not a shared library");
  check_load_refused(workspace.path() / "absent.so", "No such file");
  check_load_refused(workspace.path(), "folder");
  check_refusal([&] { Registry().load_folder(workspace.path() / "absent"); }, {"absent", "folder"});
}

}  // namespace
}  // namespace bitbudget
