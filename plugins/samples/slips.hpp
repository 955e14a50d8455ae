#pragma once

#include <span>
#include <vector>

#include "rows.hpp"

namespace bitbudget::samples {

/// A value far off the curve of its neighbours.
struct Slip {
  std::size_t row = 0;
  double expected = 0;
};

/// With fewer points, a slip cannot be told from a bend.
constexpr std::size_t fewest_for_slips = 7;

/// The slips among the values `y` of one output along a rising `x`; `row` counts within them.
std::vector<Slip> find_slips(const Rows& rows, std::size_t output, std::span<const double> x,
                             std::span<const double> y);
void warn_of_slips(Rows& rows, std::size_t output, std::span<const Slip> slips);

}  // namespace bitbudget::samples
