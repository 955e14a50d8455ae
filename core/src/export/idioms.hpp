#pragma once

#include <optional>

#include "export/table_layout.hpp"

namespace bitbudget::exporting {

/// Whether a Thumb-2 instruction can hold the number: a shifted byte, or its complement.
bool is_immediate(std::int64_t value);
/// Whether `user` can hold the word as its second operand.
bool fits_in(Op user, std::int32_t word, bool wide);
bool is_power_of_two(std::int64_t value);
inline bool is_bitwise(Op op) { return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor; }
inline bool is_sum(Op op) { return op == Op::add || op == Op::subtract; }
inline int words(Word word) { return is_wide(word) ? 2 : 1; }

/// Finds the places in a kernel where Thumb-2 does several operations in one instruction.
class Idioms {
 public:
  Idioms(const ProvenKernel& proven, const std::vector<Lowered>& lowered)
      : kernel_(proven.kernel),
        ranges_(proven.ranges),
        lowered_(lowered),
        size_(static_cast<int>(lowered.size())) {}

  /// Whether the value's only user adds or combines it, and can absorb a shift or multiply.
  [[nodiscard]] bool is_absorbable(int id, bool by_logic) const;
  /// Whether only its low bits are used, so that one instruction shifts and masks.
  [[nodiscard]] bool is_masked(int id) const;
  /// Whether this and its user clamp to a number of bits, as SSAT and USAT do.
  [[nodiscard]] bool begins_saturation(int id) const;
  /// Whether it is a 32-bit shift by a literal, or a product with a power of two.
  [[nodiscard]] bool is_plain_shift(int id) const;
  /// The accessor of such a table is inlined, and can then share a load with its neighbours.
  [[nodiscard]] bool is_read_once(int table) const;
  /// Per instruction, how many registers' worth of values wait for a later one.
  [[nodiscard]] std::vector<int> words_alive(const TableLayout& layout) const;

 private:
  /// The literal that the value's only user, a 32-bit `op`, combines it with.
  [[nodiscard]] std::optional<std::int64_t> literal_beside(int id, Op op) const;

  const Kernel& kernel_;
  const std::vector<CodeRange>& ranges_;
  const std::vector<Lowered>& lowered_;
  int size_;
};

}  // namespace bitbudget::exporting
