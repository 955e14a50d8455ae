#include "kernel/bounds.hpp"

#include <bit>

#include "kernel/semantics.hpp"

namespace bitbudget {
namespace {

constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
constexpr CodeRange int32_range{std::numeric_limits<std::int32_t>::min(),
                                std::numeric_limits<std::int32_t>::max()};

std::int64_t saturated_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return a < 0 ? least : greatest;
}

std::int64_t saturated_difference(std::int64_t a, std::int64_t b) {
  std::int64_t difference = 0;
  if (!__builtin_sub_overflow(a, b, &difference)) return difference;
  return a < 0 ? least : greatest;
}

std::int64_t saturated_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) != (b < 0) ? least : greatest;
}

/// For a function that is monotonic in each argument.
template <class Function>
CodeRange at_corners(CodeRange a, CodeRange b, Function function) {
  const auto [low, high] = std::minmax({function(a.low, b.low), function(a.low, b.high),
                                        function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

/// The bits that are set in all values of a range, and those that may be set in some.
struct KnownBits {
  std::int64_t surely;
  std::int64_t maybe;
};

/// For a range of one sign, whose values share the leading bits of its ends.
KnownBits known_bits(CodeRange range) {
  const auto varying = std::bit_width(static_cast<std::uint64_t>(range.low ^ range.high));
  const auto mask = static_cast<std::int64_t>((std::uint64_t{1} << varying) - 1);
  return {range.low & ~mask, range.low | mask};
}

CodeRange bound_bits(Op op, CodeRange a, CodeRange b) {
  if (a.low < 0 && a.high >= 0) {
    return join(bound_bits(op, {a.low, -1}, b), bound_bits(op, {0, a.high}, b));
  }
  if (b.low < 0 && b.high >= 0) return bound_bits(op, b, a);
  const KnownBits x = known_bits(a);
  const KnownBits y = known_bits(b);
  if (op == Op::bit_or) return {x.surely | y.surely, x.maybe | y.maybe};
  if (op == Op::bit_xor) {
    const std::int64_t unknown = (x.surely ^ x.maybe) | (y.surely ^ y.maybe);
    return {(x.surely ^ y.surely) & ~unknown, (x.surely ^ y.surely) | unknown};
  }
  // A mask that keeps all the varying bits only moves the range.
  const std::int64_t varying = x.surely ^ x.maybe;
  if (is_point(b) && (b.low & varying) == varying) return {a.low & b.low, a.high & b.low};
  CodeRange result{x.surely & y.surely, x.maybe & y.maybe};
  if (a.low >= 0) result.high = std::min(result.high, a.high);
  if (b.low >= 0) result.high = std::min(result.high, b.high);
  return result;
}

Doubts unless(bool ruled_out, Doubts doubts) { return ruled_out ? 0 : doubts; }

}  // namespace

CodeRange bound(Op op, CodeRange a, CodeRange b, CodeRange c) {
  switch (op) {
    case Op::add:
      return {saturated_sum(a.low, b.low), saturated_sum(a.high, b.high)};
    case Op::subtract:
      return {saturated_difference(a.low, b.high), saturated_difference(a.high, b.low)};
    case Op::multiply:
      return at_corners(a, b, saturated_product);
    case Op::divide:
      return at_corners(a, clamped(b, {1, greatest}), [](auto x, auto y) { return x / y; });
    case Op::shift_left:
      return at_corners(a, clamped(b, {0, max_shift}),
                        [](auto x, auto y) { return saturated_product(x, std::int64_t{1} << y); });
    case Op::shift_right:
      return at_corners(a, clamped(b, {0, max_shift}), [](auto x, auto y) { return x >> y; });
    case Op::abs: {
      const CodeRange negated = bound(Op::subtract, {}, a, {});
      return {std::max({std::int64_t{0}, a.low, negated.low}), std::max(a.high, negated.high)};
    }
    case Op::min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::less:
      return {a.high < b.low ? 1 : 0, a.low < b.high ? 1 : 0};
    case Op::select:
      if (!a.contains(0)) return b;
      return is_point(a) ? c : join(b, c);
    default:
      return bound_bits(op, a, b);
  }
}

Doubts width_doubts(CodeRange value) {
  return unless(within(value, int32_range), doubt::beyond_32_bits);
}

Doubts arithmetic_doubts(Op op, CodeRange a, CodeRange b, CodeRange result) {
  const Doubts overflow = unless(result.low > least && result.high < greatest, doubt::overflow);
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
      return overflow;
    case Op::divide:
      return unless(b.low > 0, doubt::bad_divisor);
    case Op::shift_left:
      return overflow | unless(within(b, {0, max_shift}), doubt::bad_shift);
    case Op::shift_right:
      return unless(within(b, {0, max_shift}), doubt::bad_shift);
    case Op::abs:
      return overflow | unless(a.low >= 0, doubt::busy_clamp);
    case Op::min:
      return unless(a.high <= b.low, doubt::differs_from_a) |
             unless(b.high <= a.low, doubt::differs_from_b);
    case Op::max:
      return unless(a.low >= b.high, doubt::differs_from_a) |
             unless(b.low >= a.high, doubt::differs_from_b);
    default:
      return 0;
  }
}

Doubts doubts_of(const Kernel& kernel, const Instruction& instruction, CodeRange a, CodeRange b,
                 CodeRange result) {
  const Doubts wide = width_doubts(result);
  if (reads_table(instruction.op)) {
    const std::int64_t size = std::ssize(kernel.tables[instruction.immediate].values);
    const bool safe = instruction.op == Op::read
                          ? within(a, {0, size - 1})
                          : within(b, {0, max_field_bits}) && within(a, {0, size - b.high});
    return wide | unless(safe, doubt::bad_index);
  }
  if (instruction.op == Op::feature) {
    return wide |
           unless(within(a, {0, std::ssize(kernel.features.entries) - 1}), doubt::bad_index) |
           unless(within(b, {-max_feature_exponent, max_feature_exponent}), doubt::bad_exponent);
  }
  if (instruction.op == Op::load || instruction.op == Op::store) {
    const std::int64_t size = kernel.program[instruction.a].immediate;
    return wide | unless(within(b, {0, size - 1}), doubt::bad_index);
  }
  return wide | arithmetic_doubts(instruction.op, a, b, result);
}

Doubts output_doubts(const KernelOutput& output, CodeRange value) {
  return unless(!output.type.is_integer() || within(value, output.type.codes()),
                doubt::outside_port);
}

std::string_view describe_fault(Doubts doubts) {
  if ((doubts & doubt::bad_index) != 0) return "an index out of bounds";
  if ((doubts & doubt::bad_shift) != 0) return "a shift outside 0 to 62";
  if ((doubts & doubt::bad_exponent) != 0) return "an exponent outside -100 to 100";
  if ((doubts & doubt::bad_divisor) != 0) return "a divisor that is not positive";
  if ((doubts & doubt::overflow) != 0) return "a value beyond 64 bits";
  return "an output outside its type";
}

}  // namespace bitbudget
