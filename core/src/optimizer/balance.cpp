#include <algorithm>
#include <bitbudget/balance.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "optimizer/balance_space.hpp"

namespace bitbudget {
namespace {

using Levels = BalanceSpace::Levels;

constexpr int most_sweeps = 80;
constexpr double spacing = 3e-4;  // Of differences: truncation and rounding both stay near 1e-8.
constexpr double tolerance = 2e-7;
constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
constexpr double longest_step = 6;

/// A function's derivatives along one coordinate, divided by its value.
struct Slope {
  double first = 0;  ///< 0 if it is lost in rounding.
  double bend = 0;   ///< The derivative of log |first|; 0 if it is lost in rounding.
  double noise = 0;  ///< The relative uncertainty of `first`.
};

/// From three levels `gap` apart, at `offset` from the middle one, where the function is `level`.
Slope slope_of(double below, double middle, double above, double gap, double offset, double level) {
  const double rise = above - below;
  if (std::abs(rise) <= 16 * rounding * middle) return {};
  const double curve = (above - middle) - (middle - below);
  const double bend = std::abs(curve) > 16 * rounding * middle ? 2 * curve / (rise * gap) : 0;
  return {rise / (2 * gap * level) * (1 + bend * offset), bend, rounding * middle / std::abs(rise)};
}

/// One unknown's part in a sweep. The logarithm of its marginal gain is nearly linear in its
/// coordinate, so the step that brings that gain to the multiplier is nearly exact.
struct Share {
  double gain = 0;
  double log_gain = 0;
  double fall = 1;      ///< Of log_gain per unit of the coordinate.
  double leverage = 0;  ///< On the logarithm of the held quantity, per unit, without its sign.
  double noise = 0;     ///< Of the step.
  Interval steps;       ///< Equal ends: the multiplier has no say.
  double reach = longest_step;
  double last_step = 0;

  [[nodiscard]] double step(double log_multiplier) const {
    return std::clamp((log_gain - log_multiplier) / fall, steps.low, steps.high);
  }
};

class Fixpoint {
 public:
  explicit Fixpoint(BalanceSpace& space) : space_(space), shares_(space.size()) {}

  /// Whether it came to rest at a point where the derivatives can be trusted.
  bool iterate() {
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      const double multiplier = log_multiplier(probe());
      bool resting = true;
      bool hemmed_in = false;
      for (std::size_t i = 0; i < shares_.size(); ++i) {
        Share& share = shares_[i];
        const double step = share.step(multiplier);
        space_.move(i, space_.position()[i] + step);
        resting = resting && std::abs(step) <= tolerance + share.noise;
        hemmed_in = hemmed_in || std::abs(step) >= share.reach;
        // A shrinking reach ends any swinging around a kink or a step.
        share.reach = step * share.last_step < 0 ? share.reach / 2
                                                 : std::min(share.reach * 1.2, longest_step);
        share.last_step = step;
      }
      if (resting) return !hemmed_in && !stepped_cost_;
    }
    return false;
  }

  /// Renews the shares, and returns the levels, at the current position.
  Levels probe() {
    const Levels here = space_.levels();
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      if (space_.range(i).width() > 0) probe_unknown(i, here);
    }
    return here;
  }

  [[nodiscard]] bool stepped_cost() const { return stepped_cost_; }
  [[nodiscard]] double gain(std::size_t i) const { return shares_[i].gain; }

 private:
  void probe_unknown(std::size_t i, Levels here) {
    const Interval range = space_.range(i);
    const double at = space_.position()[i];
    const double gap = std::min(spacing, range.width() / 2);
    const double centre = std::min(std::max(at, range.low + gap), range.high - gap);
    const Levels below = space_.levels_with(i, centre - gap);
    const Levels middle = centre == at ? here : space_.levels_with(i, centre);
    const Levels above = space_.levels_with(i, centre + gap);
    const Slope error =
        slope_of(below.error, middle.error, above.error, gap, at - centre, here.error);
    Slope cost = slope_of(below.cost, middle.cost, above.cost, gap, at - centre, here.cost);
    if (cost.first <= 0) cost = slope_across_steps(i);

    Share& share = shares_[i];
    share.steps = {std::max(range.low - at, -share.reach), std::min(range.high - at, share.reach)};
    share.leverage = space_.bounds_cost() ? cost.first : -error.first;
    share.gain = cost.first > 0 ? (0 - error.first) * here.error / (cost.first * here.cost) : 0;
    share.noise = 0;
    if (error.first >= 0) {
      share.steps.high = share.steps.low;
    } else if (cost.first <= 0) {
      share.steps.low = share.steps.high;
    } else {
      share.log_gain = std::log(share.gain);
      const double fall = cost.bend - error.bend;
      share.fall = error.bend != 0 && fall > 0.01 ? fall : std::numbers::ln2;
      share.noise = (error.noise + cost.noise) / share.fall;
    }
  }

  /// A cost that is level here may still rise in steps: then its mean slope stands in.
  Slope slope_across_steps(std::size_t i) {
    const Interval range = space_.range(i);
    const double ratio =
        space_.levels_with(i, range.high).cost / space_.levels_with(i, range.low).cost;
    if (ratio <= 1 + 16 * rounding) return {};
    stepped_cost_ = true;
    return {std::log(ratio) / range.width()};
  }

  /// The multiplier whose steps meet the limit, to first order in the logarithms. What the steps
  /// spend is piecewise linear in it, with a corner wherever an unknown drops out.
  [[nodiscard]] double log_multiplier(Levels here) const {
    // Aiming a hair inside keeps rounding from breaking the limit.
    const double aim = std::max(space_.problem().limit * (1 - 1e-12), 1e-100);
    const double room = std::log(aim / space_.held(here)) * (space_.bounds_cost() ? 1 : -1);

    struct Corner {
      double at;
      double overspent;
    };
    constexpr double far = std::numeric_limits<double>::infinity();
    Corner low{-far, 0};
    Corner high{far, 0};
    for (const Share& share : shares_) {
      if (share.steps.width() == 0) continue;
      for (const double step : {share.steps.low, share.steps.high}) {
        Corner corner{share.log_gain - step * share.fall, -room};
        if (corner.at <= low.at || corner.at >= high.at) continue;
        for (const Share& other : shares_)
          corner.overspent += other.leverage * other.step(corner.at);
        (corner.overspent > 0 ? low : high) = corner;
      }
    }
    if (low.at == -far) return -far;
    if (high.at == far) return far;
    return std::lerp(low.at, high.at, low.overspent / (low.overspent - high.overspent));
  }

  BalanceSpace& space_;
  std::vector<Share> shares_;
  bool stepped_cost_ = false;
};

}  // namespace

Balance balance(const BalanceProblem& problem) {
  BalanceSpace space(problem);
  Fixpoint fixpoint(space);
  const bool at_rest = fixpoint.iterate();
  Levels levels = space.levels();
  if (!at_rest || space.held(levels) > problem.limit) {
    exchange_storage(space, fixpoint.stepped_cost());
    levels = fixpoint.probe();
  }

  Balance result{.values = space.values(),
                 .cost = levels.cost,
                 .error = levels.error,
                 .feasible = space.held(levels) <= problem.limit,
                 .evaluations = space.evaluations()};
  for (std::size_t i = 0; i < space.size(); ++i) result.marginal_gain.push_back(fixpoint.gain(i));
  return result;
}

}  // namespace bitbudget
