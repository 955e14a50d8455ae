#pragma once

#include <bitbudget/balance.hpp>
#include <cmath>
#include <numbers>
#include <vector>

namespace bitbudget::testing {

/// Brause's g_T of (3.8e), for x^2 on [-1, 1].
inline double threshold_range(double neurons) { return 1 - 0.5 / (neurons * neurons); }

/// His spline network for x^2 on [-1, 1], in m, I_w, I_t, I_W and I_T.
inline BalanceProblem spline_problem(BalanceProblem::Bound bound, double limit) {
  const BalanceProblem::Unknown width{{1, 48}, 16};
  return {.unknowns = {{{1, 65536}, 8, true}, width, width, width, width},
          // (B.1) plus (C.2), with the half steps of (3.8).
          .error =
              [](const std::vector<double>& c) {
                return 0.5 / (c[0] * c[0]) + std::exp2(-c[1]) + 2 * std::exp2(-c[2]) +
                       4 * std::exp2(-c[3]) + threshold_range(c[0]) / 2 * std::exp2(-c[4]);
              },
          // (3.10)
          .cost = [](const std::vector<double>& c) { return c[0] * (c[1] + c[2] + c[3]) + c[4]; },
          .bound = bound,
          .limit = limit};
}

/// The paper's own iteration (D.11), with (D.4), (D.6) and (D.8), where C is 1.
inline std::vector<double> spline_optimum(double threshold_bits) {
  double neurons = 4;
  double weight_bits = 0;
  for (int round = 0; round < 200; ++round) {
    const double range = threshold_range(neurons);
    weight_bits = threshold_bits - std::log2(range / 2) + std::log2(4 / neurons);
    neurons = std::cbrt(4 * (std::exp2(threshold_bits) - 0.5) /
                        (6 * std::numbers::ln2 * (weight_bits - 1) * range));
  }
  return {neurons, weight_bits - 2, weight_bits - 1, weight_bits, threshold_bits};
}

/// A Kohonen map of n^3 neurons, each with 3 centre values, 3 angles and 9 slopes. Errors are mm.
inline BalanceProblem kohonen_problem(BalanceProblem::Bound bound, double limit) {
  const BalanceProblem::Unknown width{{1, 32}, 16};
  return {.unknowns = {{{2, 256}, 8, true}, width, width, width},
          .error =
              [](const std::vector<double>& c) {
                return 204 * std::pow(c[0], -1.72) + 346 * std::exp2(-c[1]) +
                       4171 * std::exp2(-c[2]) + 5453 / c[0] * std::exp2(-c[3]);
              },
          .cost =
              [](const std::vector<double>& c) {
                return c[0] * c[0] * c[0] * (3 * c[1] + 3 * c[2] + 9 * c[3]);
              },
          .bound = bound,
          .limit = limit};
}

}  // namespace bitbudget::testing
