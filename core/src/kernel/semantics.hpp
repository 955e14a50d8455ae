#pragma once

#include <algorithm>
#include <bitbudget/kernel.hpp>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace bitbudget {

inline constexpr std::int64_t max_shift = 62;
inline constexpr std::int64_t max_field_bits = 24;
inline constexpr std::int64_t max_feature_exponent = 100;
inline constexpr std::int64_t max_feature_code = 1 << 30;

/// Its value follows from its operands' values alone.
constexpr bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::select; }
constexpr bool reads_table(Op op) { return op == Op::read || op == Op::read_bits; }
constexpr bool has_value(Op op) {
  return op <= Op::select || op == Op::get || op == Op::load || op == Op::loop;
}

/// What an arithmetic operation means. Where a proven kernel cannot go (overflow, a bad shift or
/// divisor), the result is arbitrary but defined.
template <Op op>
[[gnu::always_inline]] constexpr std::int64_t compute(std::int64_t a, std::int64_t b,
                                                      std::int64_t c) {
  const auto bits_a = static_cast<std::uint64_t>(a);
  const auto bits_b = static_cast<std::uint64_t>(b);
  switch (op) {
    case Op::add:
      return static_cast<std::int64_t>(bits_a + bits_b);
    case Op::subtract:
      return static_cast<std::int64_t>(bits_a - bits_b);
    case Op::multiply:
      return static_cast<std::int64_t>(bits_a * bits_b);
    case Op::divide:
      return b > 0 ? a / b : 0;
    case Op::shift_left:
      return static_cast<std::int64_t>(bits_a << (bits_b & 63));
    case Op::shift_right: {
      // AVX2 shifts 64-bit lanes only logically.
      const std::uint64_t sign = a < 0 ? ~std::uint64_t{0} : 0;
      return static_cast<std::int64_t>(((bits_a ^ sign) >> (bits_b & 63)) ^ sign);
    }
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::abs:
      return static_cast<std::int64_t>(a < 0 ? 0 - bits_a : bits_a);
    case Op::min:
      return a < b ? a : b;
    case Op::max:
      return a < b ? b : a;
    case Op::less:
      return a < b ? 1 : 0;
    default:
      return a != 0 ? b : c;
  }
}

/// Calls `visit` with the arithmetic operation `op` as a compile-time constant.
template <Op candidate = Op::add, class Visitor>
[[gnu::always_inline]] constexpr auto with_op(Op op, const Visitor& visit) {
  if constexpr (candidate != Op::select) {
    constexpr auto next = static_cast<Op>(static_cast<int>(candidate) + 1);
    if (op != candidate) return with_op<next>(op, visit);
  }
  return visit(std::integral_constant<Op, candidate>{});
}

constexpr std::int64_t compute(Op op, std::int64_t a, std::int64_t b, std::int64_t c) {
  return with_op(op, [=](auto known) { return compute<decltype(known)::value>(a, b, c); });
}

/// A 1-bit table, laid out so that `read_bits` is one load.
class BitField {
 public:
  BitField() = default;
  explicit BitField(const std::vector<std::int64_t>& bits);

  [[nodiscard]] std::int64_t read(std::int64_t position, std::int64_t width) const {
    position = std::clamp<std::int64_t>(position, 0, size_);
    width = std::clamp<std::int64_t>(width, 0, max_field_bits);
    return (windows_[position / 8] >> (position % 8)) & ((std::uint32_t{1} << width) - 1);
  }

 private:
  std::int64_t size_ = 0;
  std::vector<std::uint32_t> windows_;  // The 32 bits from each byte on.
};

/// Per table; empty for those that no `read_bits` reads.
std::vector<BitField> bit_fields(const Kernel& kernel);

/// Per instruction: for a `loop`, the position of its `end`.
std::vector<std::int32_t> loop_ends(const Kernel& kernel);

/// Every code that the program can receive from this input.
CodeRange possible_codes(const KernelInput& input);

/// Every value that a `feature` operation can give.
CodeRange possible_codes(const FeatureArray& features);

/// Drops the instructions and tables that no output needs. Returns the former position of each
/// instruction that stays.
std::vector<std::int32_t> prune(Kernel& kernel);

}  // namespace bitbudget
