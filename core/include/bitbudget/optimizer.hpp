#pragma once

#include <bitbudget/design.hpp>
#include <bitbudget/registry.hpp>
#include <bitbudget/scenario.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bitbudget {

/// Brause's continuous optimum for one approximator, at its best choices.
struct Plan {
  std::string approximator;
  std::vector<Setting> parameters;
  std::vector<Setting> marginal_gain;  ///< Per count and width: error saved per unit of cost.
  double cost = 0;                     ///< In the cost model's unit.
  double error = 0;
  double output_information = 0;  ///< ld(V / 2d) of (2.2), in bits.
  bool feasible = false;          ///< If not, this is as near as it comes to the goal.
};

/// How one approximator fared.
struct Contestant {
  std::string approximator;
  std::optional<Design>
      design;       ///< Its best, verified; or its nearest, if the goal is out of reach.
  double cost = 0;  ///< Of that design, in the cost model's unit.
  bool reached = false;
  std::string reason;  ///< Why it has no design.
  int builds = 0;
};

struct FitSummary {
  /// Best first; never empty. The goal was reached if the first reached it.
  std::vector<Contestant> contestants;
  /// The plain `lookup-table` for the same goal, whether or not it was allowed to compete.
  std::optional<Contestant> baseline;
};

struct FitOptions {
  /// Called now and then, from one thread at a time, with a line about the search.
  std::function<void(const std::string&)> progress;
  /// The same, with a line about each design that the search builds.
  std::function<void(const std::string&)> trace;
};

/// Drives any approximators, under any error and cost model, toward a scenario's goal. It works in
/// OpenMP's threads; the outcome depends neither on their number nor on the clock.
class Optimizer {
 public:
  /// Checks the scenario against its target and plugins. Throws InputError.
  /// The registry must outlive it.
  Optimizer(const Scenario& scenario, const Registry& registry);
  ~Optimizer();

  [[nodiscard]] CostUnit cost_unit() const;
  [[nodiscard]] std::vector<Plan> plan() const;
  [[nodiscard]] FitSummary fit(const FitOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bitbudget
