#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/matrix.hpp"

namespace bitbudget {

/// How a table is written, as its first lines show.
struct Layout {
  char separator = ',';
  std::vector<std::string> names;
  std::size_t header_line = 0;
  std::size_t heading_lines = 0;  ///< Titles, header and units: all that precedes the data.
  std::string decimal_marks;      ///< Those that are known not to group thousands.
  std::optional<Matrix> matrix;
  std::vector<std::string> top_row;  ///< The header's cells. Only for a matrix do `names` differ.
};

/// Throws InputError if there is no header, or if data lies above it.
Layout find_layout(std::span<const std::string> lines, std::span<const std::string> expected,
                   const std::filesystem::path& origin);

/// Whether the line begins with # or //.
bool has_comment_mark(std::string_view line);

}  // namespace bitbudget
