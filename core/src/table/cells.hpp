#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bitbudget {

/// The cell's value, taking either a point or a comma as the decimal mark. It may be nan or inf.
std::optional<double> parse_number(std::string_view cell);

/// The mark in a number such as 1,234 or 1.234, which may group thousands; otherwise 0.
char doubtful_mark(std::string_view number);

/// Whether it reads like "[mm]", "kOhm" or "m/s".
bool is_unit(std::string_view cell);

/// What is left of a column's name without case, spaces, underscores and a unit in brackets.
std::string name_key(std::string_view name);

}  // namespace bitbudget
