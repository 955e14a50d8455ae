#pragma once

#include <string>
#include <vector>

namespace bitbudget {

/// One of the first rows of a table, which show its layout.
struct Row {
  std::size_t first_line = 0;
  std::size_t last_line = 0;
  bool comment = false;
  std::size_t span = 0;            ///< Counts trailing empty cells too.
  std::vector<std::string> cells;  ///< Without those.
  std::vector<bool> numeric;
  std::size_t numbers = 0;

  [[nodiscard]] bool fits(const Row& header) const {
    return cells.size() <= header.cells.size() && header.cells.size() <= span;
  }
};
using Rows = std::vector<Row>;

}  // namespace bitbudget
