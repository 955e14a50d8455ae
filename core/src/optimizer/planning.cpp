#include "optimizer/planning.hpp"

#include <algorithm>
#include <bitbudget/parallel.hpp>

#include "optimizer/search.hpp"

namespace bitbudget {
namespace {

constexpr int kMostRounds = 8;
constexpr double kMostWork = 4e9;

/// With one parameter there is nothing to balance: its best design is the plan.

Plan plan_tolerance(const Branch& branch, const Demand& demand, const Trial& trial) {
  const Dimension& dimension = *branch.space.tolerance();
  const double value = dimension.of(trial.point);
  const auto cost = [&](double tolerance) {
    return branch.cost({branch.approximator->tables(dimension.with(trial.point, tolerance))});
  };
  const double extra = cost(value / 1.1) - cost(value * 1.1);
  const double gain = extra > 0 ? trial.error * (1.1 - 1 / 1.1) / extra : 0;
  Plan plan{{},
            branch.space.settings(trial.point),
            {{branch.space.parameters[dimension.members.front()].name, gain}},
            trial.cost,
            trial.error};
  plan.feasible = demand.is_met(trial);
  return plan;
}

}  // namespace

std::optional<Plan> plan_branch(const Branch& branch, const Demand& demand, const Gauge& gauge,
                                double rival) {
  const bool by_tolerance = branch.space.tolerance() != nullptr;
  const bool is_closed =
      !by_tolerance && static_cast<bool>(branch.error_model->predictor(*branch.approximator, {}));
  Search search(branch, demand);
  for (int round = 0; round < (is_closed ? 1 : kMostRounds); ++round) {
    std::vector<Point> points = search.propose(by_tolerance ? rival : kInfinity);
    if (is_closed) points.resize(1);  // Only to learn the size of the code.
    if (const Trial* best = search.best(); best != nullptr && !points.empty()) {
      const double growth = Footprint{branch.approximator->tables(points.front())}.table_bits() /
                            Footprint{branch.approximator->tables(best->point)}.table_bits();
      if (best->work * growth * static_cast<double>(points.size()) > kMostWork &&
          round > 3 * demand.is_noisy())
        break;
    }
    std::vector<Trial> trials(points.size());
    parallel_for(points.size(),
                 [&](std::size_t i) { trials[i] = branch.attempt(points[i], gauge, {}); });
    for (Trial& trial : trials) search.observe(std::move(trial));
  }
  if (search.best() == nullptr) return std::nullopt;
  if (by_tolerance) return plan_tolerance(branch, demand, *search.best());

  const Forecast forecast(branch, search.trials(), *search.best());
  const auto [point, balance] = forecast.model_optimum(branch.space, demand);
  Plan plan{{}, branch.space.settings(point), {}, balance.cost, balance.error};
  plan.feasible =
      balance.feasible && (!demand.limit || balance.error <= *demand.limit * (1 + 1e-6));
  for (std::size_t parameter = 0; parameter < point.size(); ++parameter) {
    for (std::size_t i = 0; i < branch.space.dimensions.size(); ++i) {
      if (std::ranges::count(branch.space.dimensions[i].members, parameter) == 0) continue;
      plan.marginal_gain.push_back(
          {branch.space.parameters[parameter].name, balance.marginal_gain[i]});
    }
  }
  return plan;
}

}  // namespace bitbudget
