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

/// One design that the search built.
struct Attempt {
  std::vector<Setting> parameters;
  double cost = 0;
  double error = 0;                 ///< On the search's sample, on the scale of the first output.
  std::optional<double> predicted;  ///< Before it was built. The first probes have none.
};

/// The error against one count at a fixed cost, with the other parameters balanced: Brause's
/// Fig. 7.
struct CountSweep {
  struct Entry {
    double count = 0;
    double predicted = 0;
    std::optional<double> measured;
  };
  std::string parameter;
  double cost = 0;
  std::vector<Entry> points;
};

/// How one approximator fared.
struct Contestant {
  std::string approximator;
  std::optional<Design>
      design;       ///< Its best, verified; or its nearest, if the goal is out of reach.
  double cost = 0;  ///< Of that design, in the cost model's unit.
  bool reached = false;
  std::string reason;  ///< Why it has no design, or which promise its design breaks.
  int builds = 0;
  double error = 0;                 ///< Of that design, on the scale of the goal's limit.
  std::optional<double> predicted;  ///< What the error model expected of it.
  std::vector<Attempt> attempts;
  CountSweep sweep;  ///< Empty unless FitOptions asks for it and the design has a count.
};

struct FitSummary {
  /// Best first; never empty. The goal was reached if the first reached it.
  std::vector<Contestant> contestants;
  /// The plain `lookup-table` for the same goal, whether or not it was allowed to compete.
  std::optional<Contestant> baseline;
  /// If FitOptions asks: up to six more verified designs that reach the goal, each the best of
  /// other choices and within 1.5 times the winner's cost (its error, under a budget). Best first.
  std::vector<Contestant> finalists;
};

struct FitOptions {
  /// Called now and then, from one thread at a time, with a line about the search.
  std::function<void(const std::string&)> progress;
  /// The same, with a line about each design that the search builds.
  std::function<void(const std::string&)> trace;
  bool sweeps = false;
  bool finalists = false;
};

/// A goal in place of the scenario's. The scenario's own limits still weigh its outputs.
struct Aim {
  std::optional<double> max_error;
  std::optional<double> budget_bits;
};

/// Drives any approximators, under any error and cost model, toward a scenario's goal. It works in
/// OpenMP's threads; the outcome depends neither on their number nor on the clock.
class Optimizer {
 public:
  /// Checks the scenario against its target and plugins. Throws InputError.
  /// The registry must outlive it.
  Optimizer(const Scenario& scenario, const Registry& registry);
  /// With a target of the caller's, in place of the one that the scenario names.
  Optimizer(std::unique_ptr<Target> target, const Scenario& scenario, const Registry& registry);
  ~Optimizer();

  [[nodiscard]] CostUnit cost_unit() const;
  [[nodiscard]] std::vector<Plan> plan() const;
  [[nodiscard]] FitSummary fit(const FitOptions& options = {}) const;

  [[nodiscard]] const Target& target() const;
  [[nodiscard]] std::optional<double> limit() const;
  /// Those that compete.
  [[nodiscard]] std::vector<std::string> approximators() const;
  /// One of them alone. Calls may run side by side, and share their costly fits; each result
  /// depends on its arguments only.
  [[nodiscard]] Contestant fit(const std::string& approximator, const Aim& aim,
                               const FitOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bitbudget
