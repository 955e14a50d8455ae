#pragma once

#include <algorithm>
#include <bitbudget/balance.hpp>
#include <cmath>
#include <vector>

namespace bitbudget {

/// A BalanceProblem in coordinates where one unit is a sensible step for every unknown:
/// a factor of e for a count, and one bit for a width.
class BalanceSpace {
 public:
  struct Levels {
    double error = 0;
    double cost = 0;
  };

  explicit BalanceSpace(const BalanceProblem& problem) : problem_(problem) {
    for (std::size_t i = 0; i < problem.unknowns.size(); ++i) {
      const auto& unknown = problem.unknowns[i];
      ranges_.push_back({coordinate(i, unknown.range.low), coordinate(i, unknown.range.high)});
      values_.push_back(std::fmin(std::fmax(unknown.start, unknown.range.low), unknown.range.high));
      position_.push_back(coordinate(i, values_[i]));
    }
  }

  [[nodiscard]] const BalanceProblem& problem() const { return problem_; }
  [[nodiscard]] std::size_t size() const { return position_.size(); }
  [[nodiscard]] const Interval& range(std::size_t i) const { return ranges_[i]; }
  [[nodiscard]] const std::vector<double>& position() const { return position_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] int evaluations() const { return evaluations_; }

  [[nodiscard]] bool bounds_cost() const { return problem_.bound == BalanceProblem::Bound::cost; }
  [[nodiscard]] double held(Levels at) const { return bounds_cost() ? at.cost : at.error; }
  [[nodiscard]] double minimized(Levels at) const { return bounds_cost() ? at.error : at.cost; }

  /// Stops at the range's ends.
  void move(std::size_t i, double to) {
    position_[i] = std::clamp(to, ranges_[i].low, ranges_[i].high);
    values_[i] = value(i, position_[i]);
  }

  Levels levels() {
    ++evaluations_;
    return {tame(problem_.error(values_)), tame(problem_.cost(values_))};
  }

  /// The levels if one coordinate were elsewhere.
  Levels levels_with(std::size_t i, double at) {
    const double kept = values_[i];
    values_[i] = value(i, at);
    const Levels result = levels();
    values_[i] = kept;
    return result;
  }

 private:
  /// Keeps logarithms and ratios finite. NaN counts as the worst.
  static double tame(double level) { return level < 1e100 ? std::max(level, 1e-100) : 1e100; }

  [[nodiscard]] double unit(std::size_t i) const {
    return std::max(1.0, problem_.unknowns[i].range.width() / 64);
  }
  [[nodiscard]] double coordinate(std::size_t i, double of) const {
    return problem_.unknowns[i].logarithmic ? std::log(of) : of / unit(i);
  }
  [[nodiscard]] double value(std::size_t i, double at) const {
    const auto& unknown = problem_.unknowns[i];
    if (at <= ranges_[i].low) return unknown.range.low;
    if (at >= ranges_[i].high) return unknown.range.high;
    return std::clamp(unknown.logarithmic ? std::exp(at) : at * unit(i), unknown.range.low,
                      unknown.range.high);
  }

  const BalanceProblem& problem_;
  std::vector<Interval> ranges_;
  std::vector<double> position_;
  std::vector<double> values_;
  int evaluations_ = 0;
};

/// Brause's argument of section 2.1 taken literally, for where derivatives mislead: move storage
/// between one unknown and the others for as long as that helps.
void exchange_storage(BalanceSpace& space, bool stepped_cost);

}  // namespace bitbudget
