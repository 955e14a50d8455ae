#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bitbudget {

/// Numbers in steps of 2^-fraction_bits. A step that is a power of two is a shift in the code, so a
/// group needs no stored range.
struct FixedFormat {
  int bits = 0;
  int fraction_bits = 0;
  bool is_signed = false;

  /// The finest format of this width that holds all of `values`. Throws KernelError if one is not
  /// finite.
  static FixedFormat holding(std::span<const double> values, int bits);

  /// The nearest code.
  [[nodiscard]] std::int64_t code(double value) const;
  [[nodiscard]] std::vector<std::int64_t> codes(std::span<const double> values) const;
  [[nodiscard]] double value(std::int64_t code) const;
};

/// The bits of the largest magnitude among the codes.
int magnitude_bits(std::span<const std::int64_t> codes);

}  // namespace bitbudget
