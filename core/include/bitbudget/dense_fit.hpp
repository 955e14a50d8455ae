#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bitbudget {

/// A linear model in which every row depends on all coefficients, fitted for the largest
/// |model - wanted| / allowance. Lawson's iteration finds the row weights under which least squares
/// comes near that; it can then be solved and rounded many times over.
class DenseFit {
 public:
  /// `basis` holds one factor per coefficient, row after row.
  DenseFit(std::vector<double> basis, std::span<const double> wanted,
           std::span<const double> allowance, int rounds);

  [[nodiscard]] std::size_t size() const { return right_.size(); }
  /// `ridge` prices large coefficients, against the mean diagonal of the normal equations.
  [[nodiscard]] std::vector<double> solution(double ridge) const;
  /// The same in whole multiples of `steps`. They are rounded from last to first, and those still
  /// free make up for each rounding (Babai's nearest plane).
  [[nodiscard]] std::vector<double> rounded(std::span<const double> steps, double ridge) const;
  [[nodiscard]] double worst_error(std::span<const double> coefficients) const;

 private:
  std::vector<double> basis_;  // Divided by the allowance, as wanted_ is.
  std::vector<double> wanted_;
  std::vector<double> normal_;
  std::vector<double> right_;
};

}  // namespace bitbudget
