#include "optimizer/rounding.hpp"

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <cmath>
#include <set>

namespace bitbudget {
namespace {

double stride(const Dimension& dimension, double value) {
  return dimension.is_count() ? std::max(1.0, std::round(value / 24)) : 1;
}

/// Up to `reach` strides either way, the nearest single steps, and the powers of two around it.
std::set<double> moves(const Dimension& dimension, double value, int reach) {
  const double power = std::exp2(std::floor(std::log2(std::max(1.0, value - 1))));
  std::set<double> values{power, 2 * power};
  for (int i = -reach; i <= reach; ++i)
    values.insert({value + i * stride(dimension, value), value + std::trunc(i / 2.0)});
  std::erase_if(values,
                [&](double other) { return other == value || !dimension.range.contains(other); });
  return values;
}

}  // namespace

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
  const Dimension* slack = space_->pivot(centre);
  Point nearest = centre;
  for (double& value : nearest) value = std::round(value);
  // Each point differs from the nearest in `moves` dimensions at most.
  std::vector<std::pair<Point, int>> points{{nearest, 0}};
  const int most_moves = space_->dimensions.size() <= 5 ? 3 : 2;
  for (const Dimension& dimension : space_->dimensions) {
    if (&dimension == slack) continue;
    const double value = dimension.of(nearest);
    for (std::size_t i = 0, count = points.size(); i < count; ++i) {
      for (const double other :
           {value - stride(dimension, value), value + stride(dimension, value)}) {
        if (points[i].second == most_moves || !dimension.range.contains(other)) continue;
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
  const Dimension* finest = space_->pivot(point);
  for (const Dimension& dimension : space_->dimensions) {
    if (!dimension.is_free()) continue;
    const double value = dimension.of(point);
    for (const double other : moves(dimension, value, 3)) {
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

std::vector<Proposal> Rounding::strides(const Point& point) const {
  std::vector<Proposal> proposals;
  const Dimension* slack = space_->pivot(point);
  for (const Dimension& dimension : space_->dimensions) {
    if (&dimension == slack) continue;
    const double value = dimension.of(point);
    const double step = dimension.is_count() ? std::ceil(value / 5) : 1;
    for (const double other : {value - step, value + step}) {
      if (auto proposal = settle(dimension.with(point, other), slack))
        proposals.push_back(std::move(*proposal));
    }
  }
  return proposals;
}

std::vector<Proposal> Rounding::outskirts(const Point& point) const {
  const Rounding spending(*space_, *forecast_, cost_cap_, aim_ ? std::optional(0.0) : std::nullopt);
  std::set<Point> points;
  const auto spend = [&](const Point& moved, const Dimension& slack) {
    if (const auto full = spending.settle(moved, &slack)) {
      points.insert({full->point, slack.with(full->point, slack.of(full->point) - 1)});
    }
  };
  const auto price = [&](const Dimension* width) {
    return forecast_->model_cost(point) - forecast_->model_cost(width->with(point, 0));
  };
  const Dimension* dearest = nullptr;  // The widths whose bits cost most, and least.
  const Dimension* cheapest = nullptr;
  for (const Dimension& width : space_->dimensions) {
    if (width.is_count()) continue;
    if (dearest == nullptr || price(&width) > price(dearest)) dearest = &width;
    if (cheapest == nullptr || price(&width) < price(cheapest)) cheapest = &width;
    for (const Dimension& other : space_->dimensions) {
      if (other.is_count() || &other == &width) continue;
      for (const double value : moves(other, other.of(point), 6))
        spend(other.with(point, value), width);
    }
  }
  for (const Dimension& count : space_->dimensions) {
    if (!count.is_count()) continue;
    std::set<double> values = moves(count, count.of(point), 12);
    values.insert(count.of(point));
    for (const double value : values) {
      const Point moved = count.with(point, value);
      points.insert(moved);
      if (dearest == nullptr) continue;
      for (const double bits : moves(*dearest, dearest->of(point), 6))
        points.insert(dearest->with(moved, bits));
      for (const Dimension& other : space_->dimensions) {
        if (&other == &count) continue;
        for (const int step : {-1, 0, 1}) {
          const Point stepped = other.with(moved, other.of(point) + step);
          spend(stepped, *dearest);
          if (step < 0) spend(cheapest->with(stepped, 0), *dearest);
        }
      }
    }
  }
  // The size of unbuilt code is a guess too, so points a little over the cap get their chance.
  const double doubt = forecast_->model_cost(point, 1.1) - forecast_->model_cost(point);
  std::vector<Proposal> proposals;
  for (const Point& each : points) {
    if (const double cost = forecast_->cost(each); cost <= cost_cap_ + doubt) {
      proposals.push_back({each, forecast_->error(each), cost});
    }
  }
  return proposals;
}

}  // namespace bitbudget
