#include "error_bound.hpp"

#include <algorithm>
#include <cmath>

#include "polish.hpp"

namespace bitbudget::kohonen {
namespace {

/// By the number of inputs: the finer of the two maps that B and b come from. It trains in well
/// under a second. The error only nears a power law as cells shrink, so coarser maps would mislead.
constexpr std::array<std::int64_t, kMostInputs> kFinerCount{128, 48, 24, 8};

/// Half a step of each entry, times 2^bits.
std::vector<double> half_ranges(const Columns& group, Ranges ranges) {
  constexpr int kAnyWidth = 16;
  std::vector<double> halves;
  for (const Stored& stored : store(group, kAnyWidth, ranges)) {
    halves.push_back(std::ldexp(stored.resolution(), kAnyWidth - 1));
  }
  return halves;
}

}  // namespace

ErrorBound::ErrorBound(const Maps& maps, Centres centres, bool polished) {
  const std::vector<Axis>& axes = maps.teacher().problem().axes();
  const auto map_of = [&](std::int64_t count) -> const Map& {
    Recipe recipe{{}, centres, polished};
    for (const Axis& axis : axes) recipe.counts.push_back(std::min(count, axis.last + 1));
    return maps.get(recipe);
  };
  const std::int64_t finer = kFinerCount.at(axes.size() - 1);
  const std::int64_t coarser = 2 * finer / 3;
  const double fine_error = largest_error(map_of(finer), maps.teacher());
  const double coarse_error = largest_error(map_of(coarser), maps.teacher());
  if (fine_error > 0 && coarse_error > fine_error) {
    exponent_ = std::log(fine_error / coarse_error) /
                std::log(static_cast<double>(finer) / static_cast<double>(coarser));
  }
  factor_ = fine_error / std::pow(finer, exponent_);
  per_entry_ = resolution_of(map_of(finer), maps.teacher(), Ranges::entry);
  per_group_ = resolution_of(map_of(finer), maps.teacher(), Ranges::group);
}

ErrorBound::Resolution ErrorBound::resolution_of(const Map& map, const ProblemTeacher& teacher,
                                                 Ranges ranges) {
  const Columns slopes = slopes_of(map);
  const std::vector<double> centre_halves = half_ranges(centres_of(map), ranges);
  const std::vector<double> value_halves = half_ranges(values_of(map), ranges);
  const std::vector<double> slope_halves = half_ranges(slopes, ranges);
  const std::size_t axes = map.lattice.axes();
  Resolution total;
  for (std::size_t port = 0; port < map.outputs; ++port) {
    // All joints move one tip, where other outputs err each on its own.
    const auto include = [&](double& error, double change) {
      const double share = change / teacher.allowance(port);
      error = teacher.moves() ? error + share : std::max(error, share);
    };
    double by_centres = 0;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const std::size_t entry = port * axes + axis;
      const auto [low, high] = std::ranges::minmax(slopes[entry]);
      by_centres += std::max(-low, high) * centre_halves[axis];
      include(total.slopes[axis],
              slope_halves[entry] * static_cast<double>(map.lattice.count(axis)) / 2);
    }
    if (map.centring == Centres::learned) include(total.centres, by_centres);
    include(total.values, value_halves[port]);
  }
  return total;
}

double ErrorBound::at(std::span<const double> counts, const Precision& precision) const {
  const Resolution& resolution = precision.ranges == Ranges::entry ? per_entry_ : per_group_;
  double error = resolution.centres * std::exp2(-precision.centre_bits) +
                 resolution.values * std::exp2(-precision.value_bits);
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    error += factor_ * std::pow(counts[axis], exponent_) / static_cast<double>(counts.size()) +
             resolution.slopes[axis] / counts[axis] * std::exp2(-precision.slope_bits);
  }
  return error;
}

}  // namespace bitbudget::kohonen
