#include "problem/survey.hpp"

#include <algorithm>
#include <bit>
#include <bitbudget/error.hpp>
#include <cmath>
#include <numeric>

#include "problem/points.hpp"
#include "problem/promises.hpp"
#include "problem/soundness.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t kDenseRows = std::size_t{1} << 18;

Columns every_code(std::span<const Interval> domain) {
  Columns axes;
  for (const Interval& range : domain) {
    axes.emplace_back(static_cast<std::size_t>(range.width()) + 1);
    std::iota(axes.back().begin(), axes.back().end(), range.low);
  }
  return all_combinations(axes);
}

void sort_distinct(std::vector<double>& values, std::size_t already_sorted) {
  const auto rest = values.begin() + static_cast<std::ptrdiff_t>(already_sorted);
  std::sort(rest, values.end());
  std::inplace_merge(values.begin(), rest, values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Evenly, though off every lattice, and ever closer toward the ends and zero.
Columns curve_points(const Specification& specification) {
  const Interval range = specification.domain().front();
  Columns points(1);
  for (std::size_t row = 0; row < kDenseRows; ++row) {
    const double share = (static_cast<double>(row) + quasi_random(row, 0)) / kDenseRows;
    points[0].push_back(range.low + range.width() * share);
  }
  for (const double mark : {range.low, range.high, std::midpoint(range.low, range.high), 0.0}) {
    points[0].push_back(mark);
    for (int step = 8 * 14; step < 8 * 52; ++step) {
      const double distance = range.width() * std::exp2(-step / 8.0);
      points[0].insert(points[0].end(), {mark - distance, mark + distance});
    }
  }
  append_rows(points, specification.data_rows());
  points = specification.snapped(std::move(points));
  sort_distinct(points[0], kDenseRows);
  return points;
}

/// Per row of a sorted curve, how far it lies off its neighbours' chord, as an error.
std::vector<double> bulges(const Rows& curve) {
  std::vector<double> bulge(curve.size());
  const std::vector<double>& x = curve.inputs.front();
  for (std::size_t port = 0; port < curve.wanted.size(); ++port) {
    const std::vector<double>& y = curve.wanted[port];
    for (std::size_t row = 1; row + 1 < x.size(); ++row) {
      const double share = (x[row] - x[row - 1]) / (x[row + 1] - x[row - 1]);
      const double off = y[row - 1] + share * (y[row + 1] - y[row - 1]) - y[row];
      bulge[row] = std::max(bulge[row], std::abs(off) / curve.allowance[port][row]);
    }
  }
  return bulge;
}

Rows merged_curve(Rows curve, const Rows& more) {
  std::vector<std::size_t> order(curve.size() + more.size());
  std::iota(order.begin(), order.end(), 0);
  const auto middle = order.begin() + static_cast<std::ptrdiff_t>(curve.size());
  curve.append(more);
  const auto x = [&](std::size_t row) { return curve.inputs[0][row]; };
  std::inplace_merge(order.begin(), middle, order.end(),
                     [&](std::size_t a, std::size_t b) { return x(a) < x(b); });
  order.erase(std::unique(order.begin(), order.end(),
                          [&](std::size_t a, std::size_t b) { return x(a) == x(b); }),
              order.end());
  return curve.pick(order);
}

/// Adds rows where a curve bends far more sharply than elsewhere: at spikes, cusps and jumps.
Rows refined(const Specification& specification, Rows curve) {
  constexpr int kSplit = 32;
  for (int pass = 0; pass < 4; ++pass) {
    const std::vector<double> bulge = bulges(curve);
    const auto [low, high] = std::ranges::minmax(curve.wanted[0]);
    const double notable =
        specification.limit().value_or(1e-5 * (high - low) / curve.allowance[0][0]) / 16;
    const std::vector<double>& x = curve.inputs.front();
    Columns points(1);
    for (const std::size_t row : peaks(bulge, 16, 128)) {
      if (bulge[row] <= notable) break;
      for (int i = 1; i < kSplit; ++i) {
        points[0].push_back(std::lerp(x[row - 1], x[row + 1], 1.0 * i / kSplit));
      }
    }
    if (points[0].empty()) break;
    points = specification.snapped(std::move(points));
    sort_distinct(points[0], 0);
    curve = merged_curve(std::move(curve), specification.rows(std::move(points)));
  }
  return curve;
}

}  // namespace

Survey::Survey(const Specification& specification)
    : specification_(&specification),
      complete_(specification.is_scattered() || specification.code_count() <= kDenseRows) {
  const bool is_curve = specification.inputs().size() == 1;
  if (specification.is_scattered()) {
    dense_ = specification.rows(specification.data_rows());
    if (dense_.size() == 0)
      throw InputError(specification.inputs().front().where +
                       ": no row of the data lies within the ranges; widen them");
  } else if (complete_) {
    dense_ = specification.rows(every_code(specification.domain()));
  } else if (is_curve) {
    dense_ = refined(specification, specification.rows(curve_points(specification)));
  } else {
    Columns points = specification.snapped(spread_points(specification.domain(), 2 * kDenseRows));
    append_rows(points, specification.data_rows());
    dense_ = specification.rows(std::move(points));
  }
  refuse_relative_limit_at_zero(specification, dense_);
  if (!specification.is_measured()) refuse_poles(specification, dense_, spacing());
  if (!specification.is_rms()) refuse_limit_below_resolution(specification, dense_);
  refuse_conflicting_promises(specification, dense_);
  if (!is_curve) return;

  // Half of a sample lies evenly, and half as the knots of the best polyline would: by sqrt|f''|.
  bend_ = bulges(dense_);
  for (double& each : bend_) each = std::sqrt(each);
  const double total = std::reduce(bend_.begin(), bend_.end());
  const std::vector<double>& x = dense_.inputs.front();
  for (std::size_t row = 1; row < x.size(); ++row) {
    const double even = (x[row] - x[row - 1]) / (x.back() - x.front());
    bend_[row] = (even + (total > 0 ? bend_[row] / total : even)) / 2;
  }
}

const Rows& Survey::rows(std::size_t count) const {
  count = std::bit_ceil(std::max<std::size_t>(count, 256));
  if (2 * count > dense_.size()) return dense_;
  return samples_.get(count, [&] { return thinned(count); });
}

Rows Survey::thinned(std::size_t count) const {
  if (bend_.empty()) {
    const Columns& data = specification_->data_rows();
    std::vector<std::size_t> picks(std::min(count, row_count(data)));
    std::iota(picks.begin(), picks.end(), 0);
    for (std::size_t& pick : picks) {
      if (row_count(data) > count)
        pick =
            static_cast<std::size_t>(quasi_random(pick, 0) * static_cast<double>(row_count(data)));
    }
    Columns points = specification_->is_scattered()
                         ? Columns{}
                         : specification_->snapped(spread_points(specification_->domain(), count));
    append_rows(points, pick_rows(data, picks));
    return specification_->rows(std::move(points));
  }
  std::vector<std::size_t> kept{0};
  double due = 0;
  for (std::size_t row = 1; row + 1 < dense_.size(); ++row) {
    due += bend_[row] * static_cast<double>(count);
    if (due < 0.75 + quasi_random(kept.size(), 0) / 2) continue;
    kept.push_back(row);
    due = std::min(due - 1, 1.0);
  }
  kept.push_back(dense_.size() - 1);
  return dense_.pick(kept);
}

std::vector<double> Survey::spacing() const {
  const auto& domain = specification_->domain();
  const double per_axis =
      std::pow(static_cast<double>(dense_.size()), 1.0 / static_cast<double>(domain.size()));
  std::vector<double> spacing;
  spacing.reserve(domain.size());
  for (const Interval& range : domain) spacing.push_back(range.width() / per_axis);
  return spacing;
}

}  // namespace bitbudget
