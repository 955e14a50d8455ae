#include <bitbudget/columns.hpp>

namespace bitbudget {

void append_rows(Columns& columns, const Columns& more) {
  if (columns.empty()) columns.resize(more.size());
  for (std::size_t port = 0; port < more.size(); ++port) {
    columns[port].insert(columns[port].end(), more[port].begin(), more[port].end());
  }
}

Columns pick_rows(const Columns& columns, std::span<const std::size_t> rows) {
  Columns picked(columns.size());
  for (std::size_t port = 0; port < columns.size(); ++port) {
    picked[port].reserve(rows.size());
    for (const std::size_t row : rows) picked[port].push_back(columns[port][row]);
  }
  return picked;
}

Columns slice_rows(const Columns& columns, std::size_t first, std::size_t end) {
  Columns slice;
  for (const auto& column : columns) slice.emplace_back(column.data() + first, column.data() + end);
  return slice;
}

Columns all_combinations(const Columns& axes) {
  std::size_t rows = 1;
  for (const auto& axis : axes) rows *= axis.size();
  Columns columns(axes.size(), std::vector<double>(rows));
  std::size_t run = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; run *= axes[axis].size()) {
    for (std::size_t row = 0; row < rows; ++row) {
      columns[axis][row] = axes[axis][row / run % axes[axis].size()];
    }
  }
  return columns;
}

}  // namespace bitbudget
