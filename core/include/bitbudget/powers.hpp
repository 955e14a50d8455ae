#pragma once

// Powers of two, for kernels that scale sums and turn scores into probabilities.

#include <bitbudget/builder.hpp>
#include <cstdint>

namespace bitbudget {

inline constexpr int kGapBits = 8;
inline constexpr int kShareBits = 15;

/// A positive number as mantissa * 2^exponent, with a mantissa of `bits`.
struct Factor {
  int exponent;
  std::int64_t mantissa;

  Factor(double value, int bits);
};

/// 2^-gap, from steps of 2^-kGapBits to steps of 2^-kShareBits. It errs by 2e-4.
[[nodiscard]] Value power_of_half(Value gap);

}  // namespace bitbudget
