#pragma once

#include <bitbudget/port.hpp>
#include <bitbudget/table_reader.hpp>

namespace bitbudget {

/// The number in the current row's `column`. Only a float port takes NaN and infinities.
double given_input(const Port& port, const TableReader& rows, std::size_t column);

/// What the C function would be passed for `given`, the value in the current row's `column`.
double raw_input(const Port& port, double given, bool codes, const TableReader& rows,
                 std::size_t column);

/// The column of each name. No two are the same.
std::vector<std::size_t> input_columns(const std::vector<std::string>& names,
                                       const TableReader& rows);

}  // namespace bitbudget
