#include <algorithm>
#include <bitbudget/powers.hpp>
#include <cmath>

namespace bitbudget {

Factor::Factor(double value, int bits)
    : exponent(std::ilogb(value) - bits + 1),
      mantissa(std::min(std::lround(std::ldexp(value, -exponent)), (1L << bits) - 1)) {}

Value power_of_half(Value gap) {
  const Value x = gap & ((1 << kGapBits) - 1);
  const Value drop = x * (22657 - (x * (7569 - (x * 1296 >> kGapBits)) >> kGapBits)) >> kGapBits;
  return ((1 << kShareBits) - drop) >> min(gap >> kGapBits, kShareBits + 1);
}

}  // namespace bitbudget
