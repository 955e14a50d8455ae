#pragma once

#include <cstddef>
#include <vector>

namespace bitbudget {

/// A batch of rows: one equally long column per port, indexed [port][row].
using Columns = std::vector<std::vector<double>>;

inline std::size_t row_count(const Columns& columns) {
  return columns.empty() ? 0 : columns.front().size();
}

}  // namespace bitbudget
