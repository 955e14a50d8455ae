#pragma once

#include "layouts.hpp"

namespace bitbudget::piecewise {

/// The lengths that a segment may have.
struct Lengths {
  static constexpr int kMantissaBits = 3;
  /// Multiples of 2^unit_bits or, without that, a short mantissa times any power of two.
  std::optional<int> unit_bits;

  [[nodiscard]] int exponent(std::int64_t length) const;
  [[nodiscard]] std::int64_t at_most(std::int64_t length) const {
    return length >> exponent(length) << exponent(length);
  }
  [[nodiscard]] std::int64_t after(std::int64_t length) const {
    return at_most(length) + (std::int64_t{1} << exponent(length));
  }
};

/// Segments of uneven length that share their ends, each as long as the corridor allows.
struct Chain {
  Lengths lengths;
  std::vector<int> exponents;
  std::vector<std::int64_t> knots{
      0};  ///< One more than the pieces. The last lies past the last code.
  std::vector<Terms> pieces;
};

/// A few chains that trade the number of segments against the width of their numbers.
std::vector<Chain> fit_chains(const Curve& curve, int degree);

enum class ChainStorage {
  scan,         ///< Lengths, taken off the code one after another.
  differences,  ///< The same, with rises in place of values.
  bisection     ///< Knots, searched by halves.
};

Written write_chain(const Curve& curve, std::span<const Chain> chains, ChainStorage storage,
                    const Site& site);

}  // namespace bitbudget::piecewise
