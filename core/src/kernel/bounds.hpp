#pragma once

#include <algorithm>
#include <bitbudget/kernel.hpp>
#include <limits>
#include <string_view>
#include <vector>

namespace bitbudget {

/// The range of no value at all, from which `join` starts.
inline constexpr CodeRange nothing{std::numeric_limits<std::int64_t>::max(),
                                   std::numeric_limits<std::int64_t>::min()};

constexpr bool is_empty(CodeRange range) { return range.low > range.high; }
constexpr bool is_point(CodeRange range) { return range.low == range.high; }
constexpr bool within(CodeRange inner, CodeRange outer) {
  return outer.low <= inner.low && inner.high <= outer.high;
}
constexpr CodeRange join(CodeRange a, CodeRange b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}
constexpr CodeRange meet(CodeRange a, CodeRange b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}
constexpr CodeRange clamped(CodeRange range, CodeRange limits) {
  return {std::clamp(range.low, limits.low, limits.high),
          std::clamp(range.high, limits.low, limits.high)};
}

/// Holds every result of an arithmetic operation. What overflows ends at the end of 64 bits.
CodeRange bound(Op op, CodeRange a, CodeRange b, CodeRange c);

/// What an instruction may do that a proof would like to rule out, as a set of bits.
using Doubts = std::uint16_t;
namespace doubt {
inline constexpr Doubts overflow = 1;
inline constexpr Doubts bad_index = 2;
inline constexpr Doubts bad_shift = 4;
inline constexpr Doubts bad_divisor = 8;
inline constexpr Doubts outside_port = 16;
inline constexpr Doubts bad_exponent = 256;
inline constexpr Doubts fault =
    overflow | bad_index | bad_shift | bad_divisor | outside_port | bad_exponent;
inline constexpr Doubts beyond_32_bits = 32;
inline constexpr Doubts differs_from_a = 64;  ///< Of `min`, `max` and `abs`, as the next.
inline constexpr Doubts differs_from_b = 128;
inline constexpr Doubts busy_clamp = differs_from_a | differs_from_b;
}  // namespace doubt

Doubts width_doubts(CodeRange value);
Doubts arithmetic_doubts(Op op, CodeRange a, CodeRange b, CodeRange result);
/// Ranges of operands that the instruction lacks, or that are no values, are ignored.
Doubts doubts_of(const Kernel& kernel, const Instruction& instruction, CodeRange a, CodeRange b,
                 CodeRange result);
Doubts output_doubts(const KernelOutput& output, CodeRange value);
std::string_view describe_fault(Doubts doubts);

/// What each instruction may do on some set of inputs.
struct Findings {
  std::vector<CodeRange> ranges;
  std::vector<Doubts> doubts;

  explicit Findings(std::size_t instructions)
      : ranges(instructions, nothing), doubts(instructions) {}
  void note(std::size_t id, CodeRange range, Doubts more) {
    ranges[id] = join(ranges[id], range);
    doubts[id] |= more;
  }
};

/// A range of codes per input.
using Box = std::vector<CodeRange>;

}  // namespace bitbudget
