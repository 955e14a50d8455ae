#include "table/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"
#include "table/cells.hpp"
#include "table/records.hpp"

namespace bitbudget {
namespace {

using Names = std::span<const std::string>;

/// The row above the first row of numbers, if it is a corner cell and then numbers alone.
std::optional<std::size_t> top_row(const Rows& rows) {
  const auto body = std::ranges::find_if(
      rows, [](const Row& row) { return !row.comment && row.numeric[0] && row.numbers > 1; });
  if (body == rows.end()) return std::nullopt;
  for (std::size_t i = body - rows.begin(); i-- > 0;) {
    const Row& row = rows[i];
    if (!row.numeric[0] && row.numbers > 1 && row.numbers + 1 == row.cells.size()) return i;
    if (!row.comment) break;
  }
  return std::nullopt;
}

/// The one name that `label` stands for.
std::optional<std::size_t> name_of(std::string_view label, Names names) {
  const std::string column(trimmed(label));
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == column) return i;
    if (matching_columns(names[i], {&column, 1}).empty()) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::optional<Matrix> labelled_axes(const Rows& rows, std::size_t top, Names names) {
  const std::string_view corner = rows[top].cells[0];
  // A unit such as m/s holds a slash too, so each one is tried.
  for (std::size_t at = 0; at < corner.size(); ++at) {
    if (corner[at] != '\\' && corner[at] != '/') continue;
    const auto down = name_of(corner.substr(0, at), names);
    const auto across = name_of(corner.substr(at + 1), names);
    if (down && across && down != across) return Matrix{top, *down, *across};
  }
  const Names inputs = names.first(2);
  if (const auto down = name_of(corner, inputs)) return Matrix{top, *down, 1 - *down};
  if (corner.empty() && top > 0 && std::ranges::count(rows[top - 1].cells, "") > 0) {
    const std::vector<std::string>& above = rows[top - 1].cells;
    const bool alone = std::ranges::count(above, "") + 1 == std::ssize(above);
    const auto across = name_of(above.back(), inputs);
    if (alone && across) return Matrix{top, 1 - *across, *across};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Matrix> find_matrix(const Rows& rows, Names names,
                                  const std::filesystem::path& origin) {
  const auto top = names.size() == 3 ? top_row(rows) : std::nullopt;
  if (!top) return std::nullopt;
  if (const auto matrix = labelled_axes(rows, *top, names)) return matrix;
  // Under a header, such a row is one of data that lacks its first number.
  const auto is_header = [&](const Row& row) {
    return !row.comment && row.numbers == 0 && row.cells.size() == rows[*top].cells.size();
  };
  if (rows[*top].comment || std::ranges::any_of(std::span(rows).first(*top), is_header)) {
    return std::nullopt;
  }
  refuse_line(origin, rows[*top].first_line,
              fmt::format("this looks like a matrix, but its corner cell '{2:.60}' does not say "
                          "which axis is which; write {0}\\{1} there if {0} runs down the first "
                          "column, or {1}\\{0} if {1} does",
                          names[0], names[1], rows[*top].cells[0]));
}

}  // namespace bitbudget
