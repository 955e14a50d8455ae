#pragma once

#include <bitbudget/port.hpp>
#include <functional>
#include <vector>

namespace bitbudget {

/// Brause's problem (2.7) and (2.8) in real numbers. The error is positive and, broadly, falls
/// with each variable; the cost rises. Either may be flat in a variable, and the cost may have
/// steps. Both are asked only inside the ranges.
struct BalanceProblem {
  struct Unknown {
    Interval range;  ///< Equal ends pin it.
    double start = 0;
    bool logarithmic = false;  ///< It is positive and acts by its ratio, as a count does.
  };
  enum class Bound { cost, error };

  std::vector<Unknown> unknowns;
  std::function<double(const std::vector<double>&)> error;
  std::function<double(const std::vector<double>&)> cost;
  Bound bound = Bound::cost;  ///< This one is held to `limit`, and the other is minimized.
  double limit = 0;
};

struct Balance {
  std::vector<double> values;
  /// Per unknown, -(d error / d c) / (d cost / d c): equal for all that are not at a bound, (2.6).
  /// It is 0 for one that is pinned or costs nothing.
  std::vector<double> marginal_gain;
  double cost = 0;
  double error = 0;
  bool feasible = false;  ///< If not, the values are those that come nearest to the limit.
  int evaluations = 0;
};

/// Solves (2.13): a fixpoint iteration inside a search on the Lagrange multiplier.
Balance balance(const BalanceProblem& problem);

}  // namespace bitbudget
