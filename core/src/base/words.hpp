#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bitbudget {

/// ASCII only, whatever the locale.
std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
bool is_digit(char c);
/// A letter, a digit or an underscore.
bool is_name_character(char c);

/// What to write instead of an unknown word: "did you mean 'x'?", or else the known ones.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

}  // namespace bitbudget
