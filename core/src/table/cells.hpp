#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget {

/// The cell's value, taking either a point or a comma as the decimal mark. It may be nan or inf.
std::optional<double> parse_number(std::string_view cell);

/// The mark in a number such as 1,234 or 1.234, which may group thousands; otherwise 0.
char doubtful_mark(std::string_view number);

/// Whether it reads like "[mm]", "kOhm" or "m/s".
bool is_unit(std::string_view cell);

/// A column's name without the unit in brackets that may end it.
std::string_view without_unit(std::string_view name);

/// The columns that `name` stands for, by the strictest rule that finds any: spelt the same; the
/// same but for case, spaces, underscores and a unit; the same once made a C identifier.
std::vector<std::size_t> matching_columns(std::string_view name,
                                          std::span<const std::string> columns);

}  // namespace bitbudget
