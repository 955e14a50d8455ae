#include "design/raw_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bitbudget {

double given_input(const Port& port, const TableReader& rows, std::size_t column) {
  return port.type.is_integer() ? rows.number(column) : rows.any_number(column);
}

double raw_input(const Port& port, double given, bool codes, const TableReader& rows,
                 std::size_t column) {
  if (!port.type.is_integer()) return given;
  const CodeRange held = port.type.holder().codes();
  const double raw = std::clamp(std::round(codes ? given : port.raw(given)),
                                static_cast<double>(held.low), static_cast<double>(held.high));
  if (codes && raw != given) {
    rows.refuse(column, fmt::format("{} is no code of {}; codes are whole numbers from {} to {}",
                                    given, port.type.holder().name(), held.low, held.high));
  }
  return raw;
}

std::vector<std::size_t> input_columns(const std::vector<std::string>& names,
                                       const TableReader& rows) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const std::size_t column = rows.column(name);
    // Inputs such as t and T must not both read the one column that the table has.
    if (std::ranges::count(columns, column) > 0) {
      rows.refuse(column, "two inputs would read it; give each a column of its exact name");
    }
    columns.push_back(column);
  }
  return columns;
}

}  // namespace bitbudget
