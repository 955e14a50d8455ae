#include <algorithm>
#include <tuple>

#include "optimizer/balance_space.hpp"

namespace bitbudget {
namespace {

using Levels = BalanceSpace::Levels;

class Exchange {
 public:
  Exchange(BalanceSpace& space, bool stepped_cost)
      : space_(space), stepped_cost_(stepped_cost), best_(space.position()) {
    best_levels_ = space.levels();
  }

  void run() {
    constexpr int most_rounds = 60;
    slide(best_, space_.size());
    double amount = 2;
    for (int round = 0; round < most_rounds && amount > 1e-3; ++round) {
      const Levels before = best_levels_;
      for (std::size_t i = 0; i < space_.size(); ++i) {
        for (const double sign : {1.0, -1.0}) {
          std::vector<double> moved = best_;
          moved[i] = std::clamp(moved[i] + sign * amount * pace(i), space_.range(i).low,
                                space_.range(i).high);
          if (moved[i] != best_[i]) slide(moved, i);
        }
      }
      const double saved = std::max(1 - best_levels_.error / before.error,  //
                                    1 - best_levels_.cost / before.cost);
      if (saved < 1e-7) amount /= 2;
    }
    for (std::size_t i = 0; i < space_.size(); ++i) space_.move(i, best_[i]);
  }

 private:
  /// Errors commonly fall with a count's square, so this much is worth about one bit.
  [[nodiscard]] double pace(std::size_t i) const {
    return space_.problem().unknowns[i].logarithmic ? 0.35 : 1;
  }

  [[nodiscard]] auto rank(Levels at) const {
    return std::tuple(std::max(space_.held(at), space_.problem().limit), space_.minimized(at),
                      space_.held(at));
  }

  /// Moves all unknowns but `fixed` together until they meet the limit, and keeps the best point.
  void slide(const std::vector<double> from,
             std::size_t fixed) {  // NOLINT(performance-*): best_ changes
    const auto visit = [&](double distance) {
      for (std::size_t i = 0; i < space_.size(); ++i) {
        space_.move(i, from[i] + (i == fixed ? 0 : distance * pace(i)));
      }
      const Levels here = space_.levels();
      if (rank(here) < rank(best_levels_)) {
        best_ = space_.position();
        best_levels_ = here;
      }
      return here;
    };
    // Where `is_short`, which holds below some distance, ceases to hold.
    const auto edge = [&](const auto& is_short) {
      Interval bracket{-64, 64};
      while (bracket.width() > 1e-8) {
        const double middle = (bracket.low + bracket.high) / 2;
        (is_short(visit(middle)) ? bracket.low : bracket.high) = middle;
      }
      return bracket.high;
    };

    const double limit = space_.problem().limit;
    if (space_.bounds_cost()) {
      edge([&](Levels at) { return at.cost <= limit; });
      return;
    }
    const double enough = edge([&](Levels at) { return at.error > limit; });
    if (stepped_cost_) {
      // Along a step only the error can tell good proportions from bad.
      const double paid = visit(enough).cost;
      edge([&](Levels at) { return at.cost <= paid; });
    }
  }

  BalanceSpace& space_;
  bool stepped_cost_;
  std::vector<double> best_;
  Levels best_levels_;
};

}  // namespace

void exchange_storage(BalanceSpace& space, bool stepped_cost) {
  Exchange(space, stepped_cost).run();
}

}  // namespace bitbudget
