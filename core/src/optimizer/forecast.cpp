#include "optimizer/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <bitbudget/footprint.hpp>
#include <cmath>

namespace bitbudget {
namespace {

constexpr std::size_t kMostKnown = 48;

/// One bit per count that is a power of two: such a count takes less code.
unsigned round_counts(const Space& space, const Point& point) {
  unsigned bits = 0;
  for (const Dimension& dimension : space.dimensions) {
    if (!dimension.is_count()) continue;
    bits =
        2 * bits + (std::has_single_bit(static_cast<std::uint64_t>(dimension.of(point))) ? 1 : 0);
  }
  return bits;
}

Optimum solve(const Space& space, const Demand& demand, const Point& start, const Predictor& error,
              const Predictor& cost) {
  const auto point_at = [&](const std::vector<double>& values) {
    Point point = start;
    for (std::size_t i = 0; i < values.size(); ++i) {
      point = space.dimensions[i].with(std::move(point), values[i]);
    }
    return point;
  };
  BalanceProblem problem;
  for (const Dimension& dimension : space.dimensions) {
    problem.unknowns.push_back({dimension.range,
                                dimension.of(dimension.with(start, dimension.of(start))),
                                dimension.is_count()});
  }
  problem.error = [&](const std::vector<double>& values) { return error(point_at(values)); };
  problem.cost = [&](const std::vector<double>& values) { return cost(point_at(values)); };
  problem.bound = demand.budget ? BalanceProblem::Bound::cost : BalanceProblem::Bound::error;
  problem.limit = demand.budget ? *demand.budget : *demand.limit;
  Balance found = balance(problem);
  return {point_at(found.values), std::move(found)};
}

}  // namespace

Forecast::Forecast(const Branch& branch, std::span<const Trial> trials, const Trial& anchor)
    : branch_(&branch), anchor_(&anchor) {
  double largest = 0;
  for (const Trial& trial : trials) {
    if (!trial.failure.empty()) continue;
    known_.push_back({&trial});
    largest = std::max(largest, trial.error);
  }
  floor_ = anchor.error > 0 ? anchor.error * 1e-3 : std::max(largest * 1e-6, 1e-100);
  const auto distance = [&](const Known& known) {
    return branch.space.squared_distance(known.trial->point, anchor.point);
  };
  std::ranges::stable_sort(known_, {}, distance);
  known_.resize(std::min(known_.size(), kMostKnown));

  std::vector<Measurement> measurements;
  measurements.reserve(known_.size());
  for (const Known& known : known_) {
    measurements.push_back(
        {known.trial->point, std::max(known.trial->error, floor_), 1 / (1 + distance(known))});
  }
  predictor_ = branch.error_model->predictor(*branch.approximator, measurements);
  if (!predictor_) predictor_ = branch.calibrated->predictor(*branch.approximator, measurements);
  for (std::size_t i = 0; i < known_.size(); ++i) {
    const Trial& trial = *known_[i].trial;
    known_[i].surprise = std::log(measurements[i].error / model_error(trial.point));
    known_[i].cost_surprise = trial.cost - stored_cost(trial.point, trial);
    known_[i].round_counts = round_counts(branch.space, trial.point);
  }
}

double Forecast::model_error(const Point& point) const {
  const double error = predictor_(point);
  if (!(error >= 0))
    throw std::range_error(fmt::format("the error model gave an error of {}", error));
  return std::clamp(error, 1e-200, 1e200);
}

double Forecast::model_cost(const Point& point, double code_scale) const {
  return branch_->cost({branch_->approximator->tables(point),
                        code_scale * anchor_->footprint.other_bytes,
                        anchor_->footprint.instructions});
}

double Forecast::error(const Point& point) const {
  double surprise = 0;
  double total = 0;
  double least = 0;
  for (const Known& known : known_) {
    const Trial* trial = known.trial;
    const double distance = branch_->space.squared_distance(trial->point, point);
    if (distance == 0) return trial->error;
    const double weight = 1 / (distance * distance);
    surprise += weight * known.surprise;
    total += weight;
    // With less of everything than a measured design, only luck does better than that.
    if (std::ranges::equal(point, trial->point, std::less_equal{}))
      least = std::max(least, trial->error);
  }
  const double expected = model_error(point) * std::exp(surprise / total);
  return expected < least ? std::sqrt(expected * least) : expected;
}

double Forecast::stored_cost(const Point& point, const Trial& like) const {
  Footprint footprint{branch_->approximator->tables(point), like.packed_bytes,
                      like.footprint.instructions};
  const double packed = branch_->cost(footprint);
  footprint.other_bytes = like.native_bytes;
  for (TableSize& table : footprint.tables) {
    if (table.entries > 1) table.bits = native_bits(static_cast<int>(std::ceil(table.bits)));
  }
  return std::min(packed, branch_->cost(footprint));
}

double Forecast::cost(const Point& point) const {
  // The code is like that of the nearest trial, of the same kind if there is one.
  const unsigned kind = round_counts(branch_->space, point);
  const Known* like = nullptr;
  double nearest = kInfinity;
  for (const Known& known : known_) {
    double distance = known.round_counts == kind ? 0 : 1e3;
    for (std::size_t i = 0; i < point.size(); ++i) {
      distance +=
          std::abs(point[i] - known.trial->point[i]) / (1 + point[i] + known.trial->point[i]);
    }
    if (distance < nearest) std::tie(nearest, like) = std::pair(distance, &known);
  }
  return stored_cost(point, *like->trial) + like->cost_surprise;
}

Optimum Forecast::model_optimum(const Space& space, const Demand& demand) const {
  return solve(
      space, demand, anchor_->point, [&](const Point& point) { return model_error(point); },
      [&](const Point& point) { return model_cost(point); });
}

Optimum Forecast::optimum(const Space& space, const Demand& demand) const {
  const double scale = std::exp(known_.front().surprise);
  return solve(
      space, demand, anchor_->point, [&](const Point& point) { return scale * model_error(point); },
      [&](const Point& point) { return model_cost(point); });
}

}  // namespace bitbudget
