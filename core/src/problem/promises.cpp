#include "problem/promises.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>

namespace bitbudget {
namespace {

[[noreturn]] void refuse(const Output& output, std::string_view key, std::string_view problem) {
  throw InputError(
      fmt::format("{}: {} of output '{}': {}", output.where, key, output.name, problem));
}

void check_exact_point(const Specification& specification, std::size_t port, std::size_t index) {
  const Input& input = specification.inputs().front();
  const Output& output = specification.outputs()[port];
  const auto [x, y] = output.exact[index];
  const auto refuse_point =
      [&, point = fmt::format("[{:.7g}, {:.7g}] ", x, y)](const std::string& problem) {
        refuse(output, "exact", point + problem);
      };
  const Interval range = input.raw_range();
  const double slack = input.type.is_integer() ? 0.5 : 1e-12 * range.width();
  const bool in_range = input.range && input.range->contains(x);
  if (!in_range && !Interval{range.low - slack, range.high + slack}.contains(input.raw(x))) {
    refuse_point(fmt::format("lies outside the range of input '{}'; move it, or widen the range",
                             input.name));
  }
  if (output.bounds && !output.bounds->contains(y))
    refuse_point("lies outside the bounds; move it, or widen them");

  const auto points = specification.exact(port);
  const auto [argument, value] = points[index];
  if (std::abs(value - output.raw(y)) >
      (output.type.is_integer() ? 0.5 + 1e-9 : 0x1p-23 * std::abs(y) + 1e-44)) {
    refuse_point(fmt::format("is beyond {}; the nearest value is {:.7g}", output.type.name(),
                             output.real(value)));
  }
  const Rows row = specification.rows({{argument}});
  if (const auto limit = specification.limit();
      limit && specification.errors(row, 0, Columns(row.wanted.size(), {value}))[port][0] >
                   *limit * (1 + 1e-9)) {
    refuse_point(fmt::format(
        "is further from the target, {:.7g}, than the error limit allows; move it, or allow more",
        output.real(row.wanted[port][0])));
  }
  for (std::size_t other = 0; other < index; ++other) {
    const double run = argument - points[other].first;
    const double rise = value - points[other].second;
    const std::string rival =
        fmt::format("[{:.7g}, {:.7g}]", output.exact[other].first, output.exact[other].second);
    if (run == 0 && rise != 0)
      refuse_point(fmt::format("and {} are at the same input; remove one", rival));
    if (run * rise * output.monotonic < 0)
      refuse_point(fmt::format("and {} go against monotonic; remove one of the three", rival));
  }
}

void check_direction(const Specification& specification, std::size_t port, const Rows& rows) {
  const Output& output = specification.outputs()[port];
  if (std::isfinite(specification.code_count()) &&
      specification.code_count() > std::ldexp(1, kMostMonotonicBits)) {
    refuse(output, "monotonic",
           fmt::format("it is checked on every code, and the input has more than 2^{}; narrow its "
                       "range, or use a float",
                       kMostMonotonicBits));
  }
  const auto height = [&](std::size_t row) { return output.monotonic * rows.wanted[port][row]; };
  const auto slack = [&](std::size_t row) {
    return specification.limit().value_or(0) * rows.allowance[port][row];
  };
  std::size_t peak = 0;
  // Without a limit any dip can be bridged, so only the ends count.
  for (std::size_t row = specification.limit() ? 1 : rows.size() - 1; row < rows.size(); ++row) {
    if (height(row) + slack(row) < height(peak) - slack(peak)) {
      refuse(output, "monotonic",
             fmt::format(
                 "the target {} from {:.7g} at {} to {:.7g} at {}; change the direction, narrow "
                 "the range, or allow a larger error",
                 output.monotonic > 0 ? "falls" : "rises", output.real(rows.wanted[port][peak]),
                 specification.describe(rows.inputs, peak), output.real(rows.wanted[port][row]),
                 specification.describe(rows.inputs, row)));
    }
    if (height(row) - slack(row) > height(peak) - slack(peak)) peak = row;
  }
}

}  // namespace

void refuse_relative_limit_at_zero(const Specification& specification, const Rows& rows) {
  for (std::size_t port = 0; port < rows.wanted.size(); ++port) {
    if (specification.least_allowance(port) > 0) continue;
    const Output& output = specification.outputs()[port];
    const std::vector<double>& wanted = rows.wanted[port];
    const auto [low, high] = std::ranges::minmax(wanted);
    if (low > output.zero || high < output.zero) continue;
    const auto nearest = std::ranges::min_element(
        wanted, {}, [&](double value) { return std::abs(value - output.zero); });
    refuse(output, "max_relative_error",
           fmt::format("the target is zero or changes sign near {}, where no error would be "
                       "allowed; add a max_error as a floor, or narrow the range",
                       specification.describe(rows.inputs, nearest - wanted.begin())));
  }
}

void refuse_conflicting_promises(const Specification& specification, const Rows& rows) {
  for (std::size_t port = 0; port < specification.outputs().size(); ++port) {
    const Output& output = specification.outputs()[port];
    if (output.monotonic == 0 && output.exact.empty()) continue;
    if (specification.inputs().size() > 1)
      refuse(output, output.monotonic != 0 ? "monotonic" : "exact",
             "it takes a function of one input; remove it");
    for (std::size_t index = 0; index < output.exact.size(); ++index)
      check_exact_point(specification, port, index);
    if (output.monotonic != 0) check_direction(specification, port, rows);
  }
}

}  // namespace bitbudget
