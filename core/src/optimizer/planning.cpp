#include "optimizer/planning.hpp"

#include <algorithm>
#include <bitbudget/parallel.hpp>

#include "optimizer/search.hpp"

namespace bitbudget {
namespace {

constexpr int kMostRounds = 8;
constexpr double kMostWork = 4e9;

}  // namespace

std::optional<Plan> plan_branch(const Branch& branch, const Demand& demand, const Gauge& gauge) {
  const bool is_closed = static_cast<bool>(branch.error_model->predictor(*branch.approximator, {}));
  Search search(branch, demand);
  for (int round = 0; round < (is_closed ? 1 : kMostRounds); ++round) {
    std::vector<Point> points = search.propose(kInfinity);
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
