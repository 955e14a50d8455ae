#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/port.hpp>
#include <functional>
#include <span>
#include <vector>

namespace bitbudget {

/// Term `index` of a sequence that fills the unit cube evenly and never locks onto a lattice.
double quasi_random(std::size_t index, std::size_t axis);

/// About `count` points of a box: a grid through its corners and its centre, then points between.
Columns spread_points(std::span<const Interval> box, std::size_t count);

/// Up to `count` rows, highest first, each the highest of its run of `run` rows.
std::vector<std::size_t> peaks(std::span<const double> heights, std::size_t run, std::size_t count);

/// A local search for the highest points, from many starts at once.
struct Climb {
  Columns points;
  std::vector<double> heights;
  std::vector<double> radius;  ///< Per axis. It halves with each round.

  /// `height` may move the points that it is given, to keep them inside a domain.
  void go(int rounds, const std::function<std::vector<double>(Columns&)>& height);
};

}  // namespace bitbudget
