#pragma once

#include <span>
#include <vector>

namespace bitbudget {

struct PolynomialFit {
  std::vector<double> coefficients;  ///< Lowest power first.
  double error = 0;                  ///< The largest |polynomial - wanted| / allowance.
};

double evaluate_polynomial(std::span<const double> coefficients, double x);

/// The minimax polynomial on distinct, rising points of about [-1, 1], by Remez's exchange. It
/// gives up, with an error that no polynomial can beat, as soon as that exceeds `hopeless`.
PolynomialFit remez(std::span<const double> x, std::span<const double> wanted,
                    std::span<const double> allowance, int degree, double hopeless);

}  // namespace bitbudget
