#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bitbudget {

/// What to write instead of an unknown word: "did you mean 'x'?", or else the known ones.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

}  // namespace bitbudget
