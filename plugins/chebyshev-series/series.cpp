#include "series.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>

namespace bitbudget::chebyshev {

int Term::total_degree() const { return std::accumulate(degrees.begin(), degrees.end(), 0); }

int Term::raised_digit() const {
  int digit = kMostInputs - 1;
  while (digit >= 0 && degrees[digit] == 0) --digit;
  return digit;
}

Term Term::parent() const {
  Term result = *this;
  if (const int digit = raised_digit(); digit >= 0) --result.degrees[digit];
  return result;
}

Coefficients reachable(const Coefficients& coefficients) {
  Coefficients result;
  for (const auto& [term, value] : coefficients) {
    if (value == 0 && term.total_degree() > 0) continue;
    result[term] = value;
    Term before = term.parent();
    while (result.emplace(before, 0).second) before = before.parent();
  }
  return result;
}

int width_of(std::int64_t coefficient) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::abs(coefficient))));
}

}  // namespace bitbudget::chebyshev
