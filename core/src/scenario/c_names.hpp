#pragma once

#include <string>
#include <string_view>

namespace bitbudget {

/// An identifier that is no keyword, type or common macro of C or C++, and is not reserved.
bool is_argument_name(std::string_view name);
/// An argument name that is also no function or header of the standard libraries.
bool is_function_name(std::string_view name);
/// An argument name made from any text.
std::string argument_name_from(std::string_view text);
/// A function name made from any text.
std::string function_name_from(std::string_view text);

}  // namespace bitbudget
