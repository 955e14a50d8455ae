#include "problem/points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace bitbudget {

double quasi_random(std::size_t index, std::size_t axis) {
  // Multiples of the roots of primes (Kronecker); the golden ratio is the best for one axis.
  static const std::array steps{std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3,
                                std::sqrt(7.0),    std::sqrt(11.0),     std::sqrt(13.0),
                                std::sqrt(19.0),   std::sqrt(23.0)};
  const double turns = 0.5 + static_cast<double>(index) * steps[axis % steps.size()];
  return turns - static_cast<double>(static_cast<std::size_t>(turns));
}

Columns spread_points(std::span<const Interval> box, std::size_t count) {
  const double root =
      std::pow(static_cast<double>(count) / 2, 1.0 / static_cast<double>(box.size()));
  const int halves = std::max(1, static_cast<int>((root - 1) / 2));
  Columns axes(box.size());
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    for (int i = 0; i <= 2 * halves; ++i) {
      axes[axis].push_back(std::lerp(box[axis].low, box[axis].high, 0.5 * i / halves));
    }
  }
  Columns points = all_combinations(axes);
  for (std::size_t row = row_count(points); row < count; ++row) {
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      points[axis].push_back(box[axis].low + box[axis].width() * quasi_random(row, axis));
    }
  }
  return points;
}

std::vector<std::size_t> peaks(std::span<const double> heights, std::size_t run,
                               std::size_t count) {
  std::vector<std::size_t> rows;
  for (std::size_t first = 0; first < heights.size(); first += run) {
    const auto part = heights.subspan(first, std::min(run, heights.size() - first));
    rows.push_back(first + (std::ranges::max_element(part) - part.begin()));
  }
  std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) { return heights[row]; });
  rows.resize(std::min(count, rows.size()));
  return rows;
}

void Climb::go(int rounds, const std::function<std::vector<double>(Columns&)>& height) {
  const std::size_t tries = 4 + 4 * points.size();
  for (int round = 0; round < rounds; ++round) {
    Columns near(points.size());
    for (std::size_t axis = 0; axis < points.size(); ++axis) {
      for (const double centre : points[axis]) {
        for (std::size_t i = 0; i < tries; ++i) {
          near[axis].push_back(centre +
                               radius[axis] * (2 * quasi_random(round * tries + i, axis) - 1));
        }
      }
      radius[axis] /= 2;
    }
    const std::vector<double> found = height(near);
    for (std::size_t row = 0; row < found.size(); ++row) {
      const std::size_t start = row / tries;
      if (found[row] <= heights[start]) continue;
      heights[start] = found[row];
      for (std::size_t axis = 0; axis < points.size(); ++axis)
        points[axis][start] = near[axis][row];
    }
  }
}

}  // namespace bitbudget
