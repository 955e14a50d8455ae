// How a Search proposes where the approximator derives its design from a tolerance. The error then
// follows the tolerance and the cost is known only roughly, so measurements bracket the answer.

#include <algorithm>
#include <cmath>

#include "optimizer/search.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t kMostTrials = 14;
/// How much smaller a design may turn out than the approximator's own estimate of its tables.
constexpr double kEstimateDoubt = 0.4;
/// Less under a budget, where every branch would otherwise be built at full size.
constexpr double kBudgetDoubt = 0.7;

}  // namespace

double Search::expected_cost(double tolerance, const Trial* like) const {
  const Dimension& dimension = *branch_.space.tolerance();
  const auto estimate = [&](double value, double scale, double other_bytes) {
    Footprint footprint{branch_.approximator->tables(dimension.with(branch_.space.start, value)),
                        other_bytes};
    for (TableSize& table : footprint.tables) table.entries *= scale;
    return footprint;
  };
  if (like == nullptr) return branch_.cost(estimate(tolerance, 1, 0));
  const double scale = like->footprint.table_bits() /
                       std::max(1.0, estimate(dimension.of(like->point), 1, 0).table_bits());
  return branch_.cost(estimate(tolerance, scale, like->footprint.other_bytes));
}

double Search::affordable_tolerance(const Trial* like) const {
  Interval range = branch_.space.tolerance()->range;
  while (range.high > 1.005 * range.low) {
    const double middle = std::sqrt(range.low) * std::sqrt(range.high);
    (expected_cost(middle, like) > *demand_.budget ? range.low : range.high) = middle;
  }
  return range.high;
}

std::optional<double> Search::tolerance_for_limit(double rival) const {
  const Dimension& dimension = *branch_.space.tolerance();
  const double limit = *demand_.limit;
  if (trials_.empty())
    return kEstimateDoubt * expected_cost(limit, nullptr) > rival ? std::nullopt : demand_.limit;
  const Trial& last = trials_.back();
  const Trial* anchor = best();
  if (anchor ==
      nullptr) {  // Out of its reach. How near it comes matters only if nobody else arrives.
    return std::isfinite(rival) || trials_.size() >= 6
               ? std::nullopt
               : std::optional(16 * dimension.of(last.point));
  }
  if (!demand_.admits(*anchor)) {
    const Trial& tightest = *std::ranges::min_element(
        trials_, {}, [&](const Trial& trial) { return dimension.of(trial.point); });
    // A tighter tolerance takes no fewer instructions.
    if (!tightest.failure.empty() || tightest.too_slow || tightest.cost > rival)
      return std::nullopt;
    const double caution = std::pow(tightest.breach.empty() ? 0.99 : 0.95,
                                    std::exp2(static_cast<double>(trials_.size() - 1) / 2));
    return dimension.of(tightest.point) * std::clamp(limit / tightest.error, 0.25, 1.0) * caution;
  }
  // What it leaves unused of the limit may buy a smaller design.
  const double held = dimension.of(anchor->point);
  if (anchor->cost > rival || fruitless_ >= 2 || anchor->error > 0.97 * limit) return std::nullopt;
  double next = held * std::min(limit / anchor->error, 4.0);
  for (const Trial& trial : trials_) {
    const double value = dimension.of(trial.point);
    if (value > held && value < 1.01 * next) next = std::sqrt(held * value);
  }
  return next > 1.01 * held ? std::optional(next) : std::nullopt;
}

std::optional<double> Search::tolerance_for_budget(double rival) const {
  const Dimension& dimension = *branch_.space.tolerance();
  if (trials_.empty()) {
    if (!std::isfinite(rival)) return affordable_tolerance(nullptr);
    return rival == 0 || kBudgetDoubt * expected_cost(rival, nullptr) > *demand_.budget
               ? std::nullopt
               : std::optional(0.95 * rival);
  }
  double fits =
      kInfinity;  // The least tolerance within the budget, and the greatest below that beyond it.
  double exceeds = 0;
  const Trial* like = nullptr;
  for (const Trial& trial : trials_) {
    if (demand_.admits(trial)) fits = std::min(fits, dimension.of(trial.point));
    if (trial.failure.empty()) like = &trial;
  }
  for (const Trial& trial : trials_) {
    if (dimension.of(trial.point) < fits) exceeds = std::max(exceeds, dimension.of(trial.point));
  }
  const Trial* anchor = best();
  const bool has_fit = std::isfinite(fits);
  // Errors are about as large as tolerances, or as their ratio in the best trial says.
  const double ratio =
      has_fit ? std::clamp(anchor->error / dimension.of(anchor->point), 0.25, 4.0) : 1;
  if (exceeds * ratio >= 0.9 * rival || fits < 1.02 * exceeds || (has_fit && anchor->error == 0))
    return std::nullopt;
  // An error that stays above the tolerance as that tightens is the ports' own rounding.
  const double first_ratio = trials_.front().error / dimension.of(trials_.front().point);
  const bool is_floored = has_fit && ratio > 1.1 && ratio > 1.1 * std::min(first_ratio, 1.0);
  if (is_floored && (anchor->error > rival || ratio > 1.5 * std::clamp(first_ratio, 1.0, 2.5)))
    return std::nullopt;
  double next = like == nullptr ? 16 * exceeds : affordable_tolerance(like);
  if (!has_fit)
    return std::min(std::max(next, 1.3 * exceeds), std::max(0.95 * rival, 1.01 * exceeds));
  if (exceeds == 0) return std::clamp(next, fits / (ratio > 1 ? 3 : 1000), fits / 1.3);
  const double gap = std::pow(fits / exceeds, 0.25);
  next = std::clamp(next, exceeds * gap, fits / gap);
  return next * ratio > rival && rival / ratio > 1.02 * exceeds ? 0.95 * rival / ratio : next;
}

std::vector<Point> Search::propose_tolerance(double rival) {
  const Dimension& dimension = *branch_.space.tolerance();
  if (trials_.size() >= kMostTrials) return {};
  const std::optional<double> value = !dimension.is_free() ? dimension.range.low
                                      : demand_.budget     ? tolerance_for_budget(rival)
                                                           : tolerance_for_limit(rival);
  if (!value) return {};
  Point point = dimension.with(branch_.space.start, *value);
  if (!asked_.emplace(point, value).second) return {};
  return {std::move(point)};
}

}  // namespace bitbudget
