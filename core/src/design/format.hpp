#pragma once

#include <array>
#include <bitbudget/kernel.hpp>
#include <string_view>

namespace bitbudget {

inline constexpr int design_format = 1;

/// In the order of Op.
inline constexpr auto op_names = std::to_array<std::string_view>(
    {"constant", "input",   "read",       "read_bits",   "feature", "add",      "subtract",
     "multiply", "divide",  "shift_left", "shift_right", "bit_and", "bit_or",   "bit_xor",
     "abs",      "min",     "max",        "less",        "select",  "variable", "get",
     "set",      "scratch", "load",       "store",       "loop",    "exit_if",  "end"});
static_assert(op_names.size() == static_cast<std::size_t>(Op::end) + 1);

constexpr bool has_immediate(Op op) {
  return op <= Op::read_bits || op == Op::scratch || op == Op::loop;
}

}  // namespace bitbudget
