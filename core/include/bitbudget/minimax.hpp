#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bitbudget {

/// A linear model in which each row depends on `width` neighbouring coefficients, as in a spline.
struct BandedBasis {
  std::size_t coefficients = 0;
  std::size_t width = 0;
  std::vector<std::size_t> first;  ///< Per row: its first coefficient.
  std::vector<double> values;      ///< Per row: `width` factors.
};

/// The coefficients that make the largest |model - wanted| / allowance least, to within a percent
/// or so, by Lawson's reweighted least squares. Those that no row decides follow their neighbours.
std::vector<double> minimax(const BandedBasis& basis, std::span<const double> wanted,
                            std::span<const double> allowance);

}  // namespace bitbudget
