#include "problem/soundness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>
#include <numeric>

#include "problem/points.hpp"

namespace bitbudget {
namespace {

/// The nearest value of the type. A double is itself only sure of the target to its last digit.
double nearest(const PortType& type, double raw) {
  if (type.is_integer()) return std::nearbyint(raw);
  return type.bits == 32 ? static_cast<float>(raw) : std::nextafter(raw, 0);
}

}  // namespace

void refuse_poles(const Specification& specification, const Rows& rows,
                  const std::vector<double>& spacing) {
  if (std::isfinite(specification.code_count())) return;  // Nothing lies between whole codes.
  for (std::size_t port = 0; port < rows.wanted.size(); ++port) {
    const std::vector<double>& wanted = rows.wanted[port];
    const double mean =
        std::reduce(wanted.begin(), wanted.end()) / static_cast<double>(rows.size());
    const auto distances = [&](std::vector<double> values) {
      for (double& value : values) value = std::abs(value - mean);
      return values;
    };
    const auto height = [&](Columns& points) {
      for (std::size_t axis = 0; axis < points.size(); ++axis) {
        const Interval range = specification.domain()[axis];
        const bool whole = specification.inputs()[axis].type.is_integer();
        for (double& x : points[axis])
          x = std::clamp(whole ? std::round(x) : x, range.low, range.high);
      }
      return distances(specification.rows(points).wanted[port]);
    };
    const std::vector<double> heights = distances(wanted);
    const std::vector<std::size_t> starts = peaks(heights, 1024, 8);
    Climb climb{pick_rows(rows.inputs, starts), pick_rows({heights}, starts).front(), spacing};
    // Toward a peak the gains die away. Toward a pole, even a logarithm's, they do not.
    const std::vector<double> first = climb.heights;
    climb.go(12, height);
    const std::vector<double> second = climb.heights;
    climb.go(12, height);
    for (std::size_t start = 0; start < starts.size(); ++start) {
      const double gain = climb.heights[start] - second[start];
      if (gain < (second[start] - first[start]) / 4 || gain <= first[start] / 16 ||
          gain <= 1e-9 * std::abs(mean)) {
        continue;
      }
      const Output& output = specification.outputs()[port];
      throw InputError(fmt::format("{}: output '{}' has a pole near {}; narrow the range",
                                   output.where, output.name,
                                   specification.describe(climb.points, start)));
    }
  }
}

void refuse_limit_below_resolution(const Specification& specification, const Rows& rows) {
  if (!specification.limit()) return;
  Columns rounded = rows.wanted;
  for (std::size_t port = 0; port < rounded.size(); ++port) {
    const Interval held = specification.circle(port) ? Interval{-HUGE_VAL, HUGE_VAL}
                                                     : specification.deliverable(port);
    for (double& value : rounded[port])
      value = std::clamp(nearest(specification.outputs()[port].type, value), held.low, held.high);
  }
  const Columns errors = specification.errors(rows, 0, std::move(rounded));
  for (std::size_t port = 0; port < errors.size(); ++port) {
    const Output& output = specification.outputs()[port];
    const std::size_t row = std::ranges::max_element(errors[port]) - errors[port].begin();
    if (errors[port][row] <= *specification.limit() * (1 + 1e-9) || std::isinf(errors[port][row]))
      continue;
    const double allowed = *specification.limit() * specification.error_unit(port, rows, row);
    const double least = errors[port][row] * specification.error_unit(port, rows, row);
    throw InputError(fmt::format(
        "{}: the limit of {:.4g} is finer than the resolution of output '{}': merely rounding to "
        "{} errs by {:.4g} at {}; allow at least that, or choose {}",
        output.where, allowed, output.name, output.type.name(), least,
        specification.describe(rows.inputs, row),
        output.type.is_integer() ? "a smaller step" : "a wider type"));
  }
}

}  // namespace bitbudget
