#include "optimizer/sweep.hpp"

#include <algorithm>
#include <bitbudget/parallel.hpp>
#include <cmath>

namespace bitbudget {

CountSweep sweep_count(const Search& search, const Gauge& gauge) {
  constexpr double kCheapWork = 1e7;
  const Trial& best = *search.best();
  const Branch& branch = search.branch();
  const Dimension* count = branch.space.pivot(best.point);
  if (count == nullptr || !count->is_count()) return {};
  const Forecast forecast(branch, search.trials(), best);
  const Demand same_cost{std::nullopt, forecast.model_cost(best.point)};
  CountSweep sweep{branch.space.parameters[count->members.front()].name, best.cost};
  std::vector<Point> points;
  for (int step = -6; step <= 6; ++step) {
    const double value = std::round(count->of(best.point) * std::exp2(step / 4.0));
    if (!count->range.contains(value) ||
        (!sweep.points.empty() && sweep.points.back().count == value))
      continue;
    Space space = branch.space;
    space.dimensions[count - branch.space.dimensions.data()].range = {value, value};
    const Optimum optimum = forecast.optimum(space, same_cost);
    if (!optimum.balance.feasible) continue;
    sweep.points.push_back({value, optimum.balance.error});
    const std::vector<Proposal> near =
        Rounding(space, forecast, best.cost, std::nullopt).around(optimum.point);
    points.push_back(value == count->of(best.point) ? best.point
                     : near.empty()                 ? Point{}
                                    : std::ranges::min(near, {}, &Proposal::error).point);
  }
  parallel_for(points.size(), [&](std::size_t i) {
    if (points[i] == best.point) sweep.points[i].measured = best.error;
    if (points[i].empty() || points[i] == best.point || best.work > kCheapWork) return;
    const Trial trial = branch.attempt(points[i], gauge, {});
    if (trial.cost <= 1.03 * best.cost) sweep.points[i].measured = trial.error;
  });
  return sweep;
}

}  // namespace bitbudget
