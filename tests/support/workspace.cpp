#include "support/workspace.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace bitbudget::testing {

Workspace::Workspace() {
  std::string pattern = std::filesystem::temp_directory_path() / "bitbudget-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  path_ = pattern;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Workspace::write(const std::string& name, std::string_view bytes) {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string Workspace::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

Outcome Workspace::shell(const std::string& command) {
  const int status =
      std::system(fmt::format("cd '{}' && PATH='{}/bin':$PATH && ({}\n) </dev/null >.out 2>.err",
                              path_.string(), BINARY_DIR, command)
                      .c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

}  // namespace bitbudget::testing
