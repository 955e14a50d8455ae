#include "base/input_file.hpp"

#include <fmt/core.h>

#include <bitbudget/error.hpp>
#include <cerrno>
#include <system_error>

namespace bitbudget {

std::ifstream open_input(const std::filesystem::path& file) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) {
    throw InputError(fmt::format("{}: this is a folder; name a file", file.string()));
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw InputError(fmt::format("{}: cannot be opened: {}", file.string(),
                                 std::generic_category().message(errno)));
  }
  return stream;
}

void require_text(std::string_view beginning, const std::filesystem::path& origin) {
  if (beginning.find('\0') == std::string_view::npos) return;
  throw InputError(fmt::format(
      "{}:1: the encoding is UTF-16, or this is a workbook or other binary; save it as UTF-8 text",
      origin.string()));
}

}  // namespace bitbudget
