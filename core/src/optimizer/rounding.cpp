#include "optimizer/rounding.hpp"

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <cmath>

namespace bitbudget {
namespace {

double stride(const Dimension& dimension, double value) {
  return dimension.is_count() ? std::max(1.0, std::round(value / 24)) : 1;
}

/// The least whole number in a range for which `holds`, which stays true above it; else one past
/// it.
template <class Predicate>
double first_that(Interval range, const Predicate& holds) {
  double low = range.low;
  double end = range.high + 1;
  while (low < end) {
    const double middle =
        std::floor(end > 4 * low + 4 ? std::sqrt((low + 1) * end) : (low + end) / 2);
    if (holds(middle)) {
      end = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

const Dimension* Rounding::pivot(const Point& point) const {
  const Dimension* finest = nullptr;
  const auto rank = [&](const Dimension& dimension) {
    return std::pair(dimension.is_count(), dimension.of(point));
  };
  for (const Dimension& dimension : space_->dimensions) {
    if (dimension.is_free() && (finest == nullptr || rank(dimension) > rank(*finest)))
      finest = &dimension;
  }
  return finest;
}

Point Rounding::with_free_bits(Point point, const Dimension* pivot) const {
  const double cost = forecast_->cost(point);
  for (const Dimension& dimension : space_->dimensions) {
    if (dimension.is_count() || &dimension == pivot) continue;
    Point wider = dimension.with(point, native_bits(static_cast<int>(dimension.of(point))));
    if (forecast_->cost(wider) <= cost) point = std::move(wider);
  }
  return point;
}

std::optional<Proposal> Rounding::settle(Point point, const Dimension* pivot) const {
  if (pivot != nullptr) {
    const auto at = [&](double value) { return pivot->with(point, value); };
    double value =
        first_that(pivot->range, [&](double v) { return forecast_->cost(at(v)) > cost_cap_; }) - 1;
    if (aim_ && value > pivot->range.low && forecast_->error(at(value)) <= *aim_) {
      value = first_that({pivot->range.low, value - 1},
                         [&](double v) { return forecast_->error(at(v)) <= *aim_; });
    }
    point = at(value);
  }
  const double cost = forecast_->cost(point);
  if (cost > cost_cap_) return std::nullopt;
  point = with_free_bits(std::move(point), pivot);
  // A budget's last few bits go to whichever group can still take one.
  for (const Dimension& dimension : space_->dimensions) {
    if (aim_ || dimension.is_count()) continue;
    for (int extra = 0; extra < 8; ++extra) {
      Point wider = dimension.with(point, dimension.of(point) + 1);
      if (forecast_->cost(wider) > cost_cap_) break;
      point = std::move(wider);
    }
  }
  return Proposal{point, forecast_->error(point), forecast_->cost(point)};
}

std::vector<Proposal> Rounding::around(const Point& centre) const {
  const Dimension* slack = pivot(centre);
  Point nearest = centre;
  for (double& value : nearest) value = std::round(value);
  // Each point differs from the nearest in `moves` dimensions at most.
  std::vector<std::pair<Point, int>> points{{nearest, 0}};
  const int moves = space_->dimensions.size() <= 5 ? 3 : 2;
  for (const Dimension& dimension : space_->dimensions) {
    if (&dimension == slack) continue;
    const double value = dimension.of(nearest);
    for (std::size_t i = 0, count = points.size(); i < count; ++i) {
      for (const double other :
           {value - stride(dimension, value), value + stride(dimension, value)}) {
        if (points[i].second == moves || !dimension.range.contains(other)) continue;
        points.emplace_back(dimension.with(points[i].first, other), points[i].second + 1);
      }
    }
  }
  std::vector<Proposal> proposals;
  for (auto& [point, moved] : points) {
    if (auto proposal = settle(std::move(point), slack)) proposals.push_back(std::move(*proposal));
  }
  return proposals;
}

std::vector<Proposal> Rounding::neighbours(const Point& point) const {
  std::vector<Proposal> proposals;
  const auto offer = [&](Point moved, const Dimension* slack) {
    if (auto proposal = settle(std::move(moved), slack)) proposals.push_back(std::move(*proposal));
  };
  const Dimension* finest = pivot(point);
  for (const Dimension& dimension : space_->dimensions) {
    if (!dimension.is_free()) continue;
    const double value = dimension.of(point);
    const double power = std::exp2(std::floor(std::log2(std::max(1.0, value - 1))));
    const double step = stride(dimension, value);
    for (const double other : {value - 1, value - step, value - 2 * step, value - 3 * step, power,
                               2 * power, value + step, value + 2 * step, value + 3 * step}) {
      const Point moved = dimension.with(point, other);
      if (other < value || !aim_) offer(moved, nullptr);
      if (&dimension != finest) {
        offer(moved, finest);
        continue;
      }
      for (const Dimension& slack : space_->dimensions) {
        if (&slack != finest && slack.is_free()) offer(moved, &slack);
      }
    }
  }
  return proposals;
}

}  // namespace bitbudget
