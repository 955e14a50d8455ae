#pragma once

#include <bitbudget/suggestion.hpp>
#include <string>
#include <string_view>

namespace bitbudget {

/// ASCII only, whatever the locale.
std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
bool is_digit(char c);
/// A letter, a digit or an underscore.
bool is_name_character(char c);

}  // namespace bitbudget
