#include "tensor_knots.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget::piecewise {
namespace {

constexpr std::int64_t kMostUnits = 256;  // So that the lengths of two cells or more fit bytes.
constexpr std::size_t kProbes = 16;       // Per chord, at least.

int unit_shift(const Axis& axis) {
  int shift = 0;
  while ((axis.last >> shift) >= kMostUnits) ++shift;
  return shift;
}

/// The target on lines along an axis: at each of `places`, one row per line.
Sample lines_along(const Problem& problem, std::size_t axis, const std::vector<double>& places) {
  const std::vector<Axis>& axes = problem.axes();
  const int gaps = axes.size() == 2 ? 32 : axes.size() == 3 ? 6 : 3;
  Columns marks{places};
  for (std::size_t other = 0; other < axes.size(); ++other) {
    if (other == axis) continue;
    marks.emplace_back();
    for (int i = 0; i <= gaps; ++i)
      marks.back().push_back(std::round(static_cast<double>(axes[other].last) * i / gaps));
  }
  Columns codes = all_combinations(marks);
  std::rotate(codes.begin(), codes.begin() + 1,
              codes.begin() + 1 + static_cast<std::ptrdiff_t>(axis));
  return problem.at(std::move(codes));
}

}  // namespace

double Knots::position(double code) const {
  const double place = std::ldexp(code, -shift);
  const auto end =
      std::upper_bound(units.begin() + 1, units.end() - 1, std::llround(std::floor(place)));
  return static_cast<double>(end - units.begin() - 1) +
         (place - static_cast<double>(end[-1])) / static_cast<double>(end[0] - end[-1]);
}

std::vector<std::int64_t> Knots::edges() const {
  std::vector<std::int64_t> codes(units.begin(), units.end() - 1);
  for (std::int64_t& code : codes) code <<= shift;
  return codes;
}

Grid::Place Knots::locate(Builder& builder, const std::string& name, Value code,
                          int fraction_bits) const {
  std::vector<std::int64_t> values;
  for (std::size_t i = 1; i < units.size(); ++i) values.push_back(units[i] - units[i - 1]);
  const TableRef lengths = builder.table(name + "_lengths", "Of each cell of " + name, values);
  const Variable rest = builder.variable(scaled(code, fraction_bits - shift));
  const Variable cell = builder.variable(0);
  builder.repeat(std::ssize(values) - 1, [&](Value index) {
    const Value length = lengths[index] << fraction_bits;
    builder.exit_if(rest.get() < length);
    rest.set(rest.get() - length);
    cell.set(index + 1);
  });
  // The mask changes nothing, but proves the fraction's range.
  const Value fraction =
      (rest.get() / lengths[cell.get()]) & ((std::int64_t{1} << fraction_bits) - 1);
  return {cell.get(), fraction, fraction_bits};
}

std::int64_t KnotPlanner::unit_count(const Axis& axis) {
  return (axis.last >> unit_shift(axis)) + 1;
}

KnotPlanner::KnotPlanner(const Problem& problem, std::size_t axis)
    : shift_(unit_shift(problem.axes()[axis])) {
  const Axis& own = problem.axes()[axis];
  std::vector<double> places;
  for (std::int64_t unit = 0; unit <= unit_count(own); ++unit)
    places.push_back(static_cast<double>(std::min(unit << shift_, own.last)));
  const Sample rows = lines_along(problem, axis, places);
  const std::size_t lines = rows.size() / places.size();
  // The tightest allowance at a place stands for all its lines, which may pass between measured
  // rows.
  Columns tightest(rows.wanted.size());
  for (std::size_t port = 0; port < tightest.size(); ++port) {
    for (std::size_t first = 0; first < rows.size(); first += lines)
      tightest[port].push_back(
          std::ranges::min(std::span(rows.allowance[port]).subspan(first, lines)));
  }
  const auto miss = [&](std::size_t start, std::size_t probe, std::size_t end) {
    const double t = (places[probe] - places[start]) / (places[end] - places[start]);
    double worst = 0;
    for (std::size_t port = 0; port < tightest.size(); ++port) {
      double most = 0;
      for (std::size_t line = 0; line < lines; ++line) {
        const auto y = [&](std::size_t place) { return rows.wanted[port][place * lines + line]; };
        most = std::max(most, std::abs(y(start) + t * (y(end) - y(start)) - y(probe)));
      }
      worst = std::max(worst, most / tightest[port][probe]);
    }
    return worst;
  };
  costs_.resize(places.size());
  for (std::size_t end = 1; end < places.size(); ++end) {
    for (std::size_t start = 0; start < end; ++start) {
      double worst = 1e-12 * static_cast<double>(end - start);  // Ties go to even cells.
      const std::size_t stride = std::max<std::size_t>(1, (end - start) / kProbes);
      for (std::size_t probe = start + stride; probe < end; probe += stride)
        worst = std::max(worst, miss(start, probe, end));
      costs_[end].push_back(worst * worst * worst * worst);
    }
  }
}

/// The least sum of costs, by dynamic programming.
Knots KnotPlanner::plan(std::int64_t cells) const {
  std::vector<double> totals(costs_.size(), HUGE_VAL);
  totals[0] = 0;
  std::vector starts(cells, std::vector<std::int64_t>(costs_.size()));
  for (std::vector<std::int64_t>& best : starts) {
    for (std::size_t end = costs_.size(); end-- > 0;) {
      totals[end] = HUGE_VAL;
      for (std::size_t start = 0; start < end; ++start) {
        if (totals[start] + costs_[end][start] >= totals[end]) continue;
        totals[end] = totals[start] + costs_[end][start];
        best[end] = static_cast<std::int64_t>(start);
      }
    }
  }
  Knots knots{std::vector<std::int64_t>(cells + 1, std::ssize(costs_) - 1), shift_};
  for (std::int64_t cell = cells; cell-- > 0;)
    knots.units[cell] = starts[cell][knots.units[cell + 1]];
  return knots;
}

}  // namespace bitbudget::piecewise
