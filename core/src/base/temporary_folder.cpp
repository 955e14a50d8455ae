#include "base/temporary_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace bitbudget {

TemporaryFolder::TemporaryFolder() {
  if (mkdtemp(path_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void TemporaryFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path_ + "/" + name, std::ios::binary) << bytes;
}

std::string TemporaryFolder::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ + "/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string TemporaryFolder::word(const std::string& name) const {
  std::string quoted;
  for (const char c : path_ + "/" + name) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return "'" + quoted + "'";
}

bool TemporaryFolder::succeeds(const std::string& command) const {
  // The shell's own complaints about the command's syntax belong to the messages too.
  const std::string script =
      fmt::format("exec </dev/null >{} 2>{}\n{}", word(".out"), word(".err"), command);
  return std::system(script.c_str()) == 0;
}

std::string TemporaryFolder::messages() const {
  const std::string text = read(".err").substr(0, 4000);
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

std::string TemporaryFolder::output_of(const std::string& command) const {
  if (!succeeds(fmt::format("cd {} && ({})", word(""), command)))
    throw std::runtime_error(fmt::format("`{}` failed: {}", command, messages()));
  return read(".out");
}

}  // namespace bitbudget
