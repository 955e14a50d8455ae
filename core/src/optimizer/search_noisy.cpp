// How a Search proposes where errors are noisy and fits are costly, as for classifiers.

#include <algorithm>
#include <cmath>

#include "optimizer/search.hpp"

namespace bitbudget {

void Search::start_like(const Search& other) {
  Space& space = branch_.space;
  for (const Dimension& dimension : space.dimensions) {
    if (other.branch_.space.parameters[dimension.members.front()].range.width() > 0)
      space.start = dimension.with(space.start, dimension.of(other.best()->point));
  }
  expected_code_bytes_ = other.best()->packed_bytes;
  rival_cost_ = other.best()->cost;
}

/// Noisy errors come from costly fits, and small probes say little about them: begin at full size.
std::vector<Point> Search::first_points() const {
  const Space& space = branch_.space;
  const Dimension* pivot = space.pivot(space.start);
  const std::optional<double> cap = demand_.budget ? demand_.budget : rival_cost_;
  if (pivot == nullptr || !cap) return {space.start};
  const auto is_over = [&](double value) {
    return branch_.cost({branch_.approximator->tables(pivot->with(space.start, value)),
                         expected_code_bytes_}) > *cap;
  };
  return {pivot->with(space.start, first_that(pivot->range, is_over) - 1)};
}

/// Steps large enough to show through the noise, from the best trial, for as long as it may win.
std::vector<Point> Search::propose_coarsely(double rival) {
  const Trial& anchor = *best();
  const bool admitted = demand_.admits(anchor);
  const double noise = demand_.standard_error(anchor.error);
  const bool behind =
      demand_.budget ? admitted && anchor.error > rival + noise
                     : std::isfinite(rival) &&
                           (admitted ? anchor.cost > rival : anchor.error > *demand_.limit + noise);
  if (behind || fruitless_ >= 10) return {};
  const Forecast forecast(branch_, trials_, anchor);
  const Space space = demand_.budget ? branch_.space : trusted_space();
  // A saving under a limit must be worth another fit. A budget keeps a little for the final code.
  const double cap = demand_.budget ? *demand_.budget - (forecast.model_cost(anchor.point, 1.02) -
                                                         forecast.model_cost(anchor.point))
                                    : 0.93 * std::min(rival, admitted ? anchor.cost : kInfinity);
  const Rounding rounding(space, forecast, cap, demand_.budget ? std::nullopt : demand_.limit);
  std::vector<Point> chosen;
  const auto offer = [&](const std::optional<Proposal>& proposal) {
    if (!proposal || chosen.size() >= 2) return;
    const bool is_new = std::ranges::none_of(asked_, [&](const auto& asked) {
      return space.squared_distance(asked.first, proposal->point) < 0.003;
    });
    if ((is_new || !admitted) && asked_.emplace(proposal->point, proposal->error).second)
      chosen.push_back(proposal->point);
  };
  const Dimension* pivot = space.pivot(anchor.point);
  offer(rounding.settle(anchor.point, pivot));
  if (admitted || chosen.empty()) {
    std::vector<Proposal> strides = rounding.strides(anchor.point);
    std::ranges::stable_sort(strides, {}, &Proposal::error);
    for (const Proposal& proposal : strides) offer(proposal);
  }
  if (chosen.empty() && !admitted &&
      demand_.budget) {  // Nothing near fits: shrink all but the pivot.
    Point smaller = anchor.point;
    for (const Dimension& dimension : space.dimensions)
      smaller = dimension.with(smaller, std::floor(dimension.of(smaller) * 0.7));
    offer(rounding.settle(smaller, pivot).value_or(Proposal{smaller, forecast.error(smaller)}));
  }
  return chosen;
}

}  // namespace bitbudget
