#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace bitbudget::chebyshev {

constexpr std::size_t kMostInputs = 6;

/// A product of one Chebyshev polynomial per input, in one output. Terms are stored in their sorted
/// order, as an odometer counts: each raises one digit of the last, and clears those after it.
struct Term {
  std::size_t output = 0;
  std::array<int, kMostInputs> degrees{};  ///< Per digit.

  [[nodiscard]] int total_degree() const;
  /// The digit that was raised to reach it, or -1 for a constant.
  [[nodiscard]] int raised_digit() const;
  /// The term that must be stored for this one to be reached. A constant is its own.
  [[nodiscard]] Term parent() const;
  auto operator<=>(const Term&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Whole numbers of steps.
using Coefficients = std::map<Term, std::int64_t>;

struct Series {
  std::vector<std::size_t> axes;  ///< The input that each digit stands for.
  Coefficients coefficients;
  std::vector<int> exponents;  ///< Per output: its step is 2^exponent output units.
  bool needs_long_products = false;
  double work = 0;
};

/// The terms that are not zero, the constants, and the zeros on the way to them.
Coefficients reachable(const Coefficients& coefficients);

/// The bits of a magnitude. The sign takes the place of its leading one.
int width_of(std::int64_t coefficient);

}  // namespace bitbudget::chebyshev
