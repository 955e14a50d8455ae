#include "nearest.hpp"

#include <algorithm>
#include <numeric>

namespace bitbudget::samples {

Nearest::Nearest(Columns points)
    : points_(std::move(points)), order_(row_count(points_)), axes_(order_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  divide(0, order_.size());
}

void Nearest::divide(std::size_t first, std::size_t end) {
  if (end - first < 2) return;
  const auto rows = std::span(order_).subspan(first, end - first);
  const std::size_t middle = std::midpoint(first, end);
  double widest = 0;
  for (std::size_t axis = 0; axis < points_.size(); ++axis) {
    const auto& x = points_[axis];
    const auto [low, high] = std::ranges::minmax(rows, {}, [&](std::size_t row) { return x[row]; });
    if (x[high] - x[low] <= widest) continue;
    widest = x[high] - x[low];
    axes_[middle] = axis;
  }
  const auto& x = points_[axes_[middle]];
  std::ranges::nth_element(rows, rows.begin() + std::ssize(rows) / 2, {},
                           [&](std::size_t row) { return x[row]; });
  divide(first, middle);
  divide(middle + 1, end);
}

Nearest::Found Nearest::find(std::span<const double> place, std::size_t count) const {
  Found found;
  found.reserve(count + 1);
  search(0, order_.size(), place, count, found);
  return found;
}

void Nearest::search(std::size_t first, std::size_t end, std::span<const double> place,
                     std::size_t count, Found& found) const {
  if (first == end) return;
  const std::size_t middle = std::midpoint(first, end);
  const std::size_t row = order_[middle];
  const double beyond = place[axes_[middle]] - points_[axes_[middle]][row];
  std::pair near(first, middle);
  std::pair far(middle + 1, end);
  if (beyond > 0) std::swap(near, far);
  search(near.first, near.second, place, count, found);
  if (found.size() == count && beyond * beyond > found.back().first) return;

  std::pair entry(0.0, row);
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    const double offset = place[axis] - points_[axis][row];
    entry.first += offset * offset;
  }
  found.insert(std::ranges::upper_bound(found, entry), entry);
  if (found.size() > count) found.pop_back();
  search(far.first, far.second, place, count, found);
}

}  // namespace bitbudget::samples
