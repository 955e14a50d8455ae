#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bitbudget {

/// A batch of rows: one equally long column per port, indexed [port][row].
using Columns = std::vector<std::vector<double>>;

inline std::size_t row_count(const Columns& columns) {
  return columns.empty() ? 0 : columns.front().size();
}

void append_rows(Columns& columns, const Columns& more);
Columns pick_rows(const Columns& columns, std::span<const std::size_t> rows);
/// The rows from `first` up to, and without, `end`.
Columns slice_rows(const Columns& columns, std::size_t first, std::size_t end);
/// Every combination of one value per axis. The last axis runs fastest.
Columns all_combinations(const Columns& axes);

}  // namespace bitbudget
