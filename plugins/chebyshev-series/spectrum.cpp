#include "spectrum.hpp"

#include <algorithm>
#include <bitbudget/grid.hpp>
#include <bitbudget/inverse.hpp>
#include <bitbudget/measured.hpp>
#include <cmath>
#include <numbers>

namespace bitbudget::chebyshev {
namespace {

struct Resolution {
  std::size_t nodes;  // Per axis.
  int most_degree;
  std::size_t scattered_rows;
};

// By the number of inputs.
constexpr std::array<Resolution, kMostInputs> kResolutions{
    {{129, 31, 256}, {49, 31, 2048}, {17, 13, 1024}, {9, 7, 2048}, {7, 5, 2048}, {5, 3, 2048}}};

double node_angle(std::size_t node, std::size_t nodes) {
  return std::numbers::pi * static_cast<double>(node) / static_cast<double>(nodes - 1);
}

/// From values at the extrema of a Chebyshev polynomial to coefficients (DCT-I), but for signs.
std::vector<double> cosine_transform(std::vector<double> values, std::size_t nodes) {
  const auto share = [&](std::size_t i) { return i == 0 || i == nodes - 1 ? 0.5 : 1.0; };
  std::vector<double> cosines(2 * (nodes - 1));
  for (std::size_t i = 0; i < cosines.size(); ++i) cosines[i] = std::cos(node_angle(i, nodes));
  for (std::size_t stride = 1; stride < values.size(); stride *= nodes) {
    std::vector<double> next(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t degree = i / stride % nodes;
      for (std::size_t node = 0; node < nodes; ++node) {
        next[i] += share(node) * cosines[degree * node % cosines.size()] *
                   values[i - degree * stride + node * stride];
      }
      next[i] *= 2 * share(degree) / static_cast<double>(nodes - 1);
    }
    values = std::move(next);
  }
  return values;
}

std::vector<Columns> inverse_slopes(const Inverse& inverse, const Problem& problem,
                                    const Sample& rows) {
  std::vector<Port> ports;
  for (const Channel& channel : problem.channels())
    ports.push_back(channel.port.type.is_integer() ? channel.port : Port{});
  std::vector<Columns> slopes = inverse.derivatives(in_real_units(ports, rows.wanted));
  for (std::size_t output = 0; output < slopes.size(); ++output) {
    for (std::vector<double>& direction : slopes[output]) {
      for (double& slope : direction) slope = std::isfinite(slope) ? slope * ports[output].step : 0;
    }
  }
  return slopes;
}

std::vector<Columns> plain_slopes(const Sample& rows) {
  std::vector<Columns> slopes;
  for (std::vector<double> column : rows.allowance) {
    for (double& value : column) value = 1 / value;
    slopes.push_back({std::move(column)});
  }
  return slopes;
}

double mean_length(const Columns& vectors) {
  double sum = 0;
  for (std::size_t row = 0; row < row_count(vectors); ++row) {
    double square = 0;
    for (const std::vector<double>& direction : vectors) square += direction[row] * direction[row];
    sum += std::sqrt(square);
  }
  return sum / static_cast<double>(row_count(vectors));
}

/// Every combination of the nodes, and then the problem's own rows.
Sample rows_to_fit(const Problem& problem) {
  const auto [nodes, most_degree, scattered_rows] = kResolutions.at(problem.axes().size() - 1);
  Columns marks;
  for (const Axis& axis : problem.axes()) {
    std::vector<double>& codes = marks.emplace_back();
    for (std::size_t node = 0; node < nodes; ++node)
      codes.push_back(static_cast<double>(axis.last) * (1 - std::cos(node_angle(node, nodes))) / 2);
  }
  Sample rows = problem.at(all_combinations(marks));
  rows.append(problem.sample(scattered_rows));
  return rows;
}

/// On a measured grid they include its lines, where the data may leave no doubt.
Sample rows_to_check(const Problem& problem, const Measured& measured, std::size_t count) {
  Sample rows = problem.sample(count);
  if (measured.is_scattered() || rows.codes.size() == 1) return rows;
  Columns codes = rows.codes;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t moved = row % codes.size();
    const Axis& axis = problem.axes()[moved];
    const std::vector<double>& marks = measured.rows()[moved];
    const double code =
        std::round((marks[row / codes.size() % marks.size()] - axis.origin) / axis.step);
    if (0 <= code && code <= static_cast<double>(axis.last)) codes[moved][row] = code;
  }
  rows.append(problem.at(std::move(codes)));
  return rows;
}

}  // namespace

Rows::Rows(const Problem& problem, Sample source)
    : sample(std::move(source)), places(sample.codes) {
  for (std::size_t axis = 0; axis < places.size(); ++axis) {
    const Grid grid(problem.axes()[axis], 1);
    for (double& place : places[axis]) place = 2 * grid.position(place) - 1;
  }
  const auto* inverse = dynamic_cast<const Inverse*>(&problem.target());
  is_inverse = inverse != nullptr;
  slopes = is_inverse ? inverse_slopes(*inverse, problem, sample) : plain_slopes(sample);
}

Spectrum::Spectrum(const Problem& problem) : rows(problem, rows_to_fit(problem)) {
  const std::vector<Axis>& axes = problem.axes();
  const auto [nodes, most_degree, scattered_rows] = kResolutions.at(axes.size() - 1);
  if (const auto* measured = dynamic_cast<const Measured*>(&problem.target()))
    dense_rows.emplace(problem, rows_to_check(problem, *measured, 16 * scattered_rows));
  std::size_t combinations = 1;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) combinations *= nodes;
  const Columns at_nodes = slice_rows(rows.sample.wanted, 0, combinations);
  for (std::size_t output = 0; output < at_nodes.size(); ++output) {
    const std::vector<double> coefficients = cosine_transform(at_nodes[output], nodes);
    const double slope = mean_length(rows.slopes[output]);
    const Channel& channel = problem.channels()[output];
    const double reach = std::max(-channel.span.low, channel.span.high);
    scale = std::max(scale, slope * (reach > 0 ? reach : 1));
    for (std::size_t i = 1; i < coefficients.size(); ++i) {
      Line line{{output}, std::abs(coefficients[i]) * slope};
      for (std::size_t axis = axes.size(), rest = i; axis-- > 0; rest /= nodes)
        line.term.degrees[axis] = static_cast<int>(rest % nodes);
      if (std::ranges::max(line.term.degrees) > most_degree) {
        beyond = std::max(beyond, line.size);
      } else if (line.size > 0) {
        lines.push_back(line);
      }
    }
  }
  std::ranges::stable_sort(lines, std::greater{}, &Line::size);
}

std::size_t Spectrum::count_above(double size) const {
  return std::ranges::lower_bound(lines, size, std::greater{}, &Line::size) - lines.begin();
}

}  // namespace bitbudget::chebyshev
