#include "problem/specification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/parallel.hpp>
#include <cmath>
#include <limits>

#include "problem/points.hpp"

namespace bitbudget {
namespace {

/// The raw values that an output can deliver.
Interval reach(const PortType& type) {
  if (type.is_integer()) {
    return {static_cast<double>(type.codes().low), static_cast<double>(type.codes().high)};
  }
  const double most = type.bits == 32 ? std::numeric_limits<float>::max() : 1e250;
  return {-most, most};
}

/// The outermost values of a type within a range of raw values.
Interval inward(const PortType& type, Interval range) {
  if (type.is_integer()) return {std::ceil(range.low - 1e-9), std::floor(range.high + 1e-9)};
  if (type.bits == 64) return range;
  const auto toward = [](double end, double other) {
    const auto nearest = static_cast<float>(end);
    const bool inside = (nearest - end) * (other - end) >= 0;
    return static_cast<double>(inside ? nearest
                                      : std::nextafter(nearest, static_cast<float>(other)));
  };
  return {toward(range.low, range.high), toward(range.high, range.low)};
}

/// A period's high end is its low end again, and so is a float that the C rounds up to it.
Interval one_period(const Input& input) {
  Interval range = input.raw_range();
  if (!input.type.is_integer()) {
    range.high -= std::max({range.width(), -range.low, range.high}) *
                  (input.type.bits == 32 ? 0x1p-22 : 0x1p-51);
  } else if (input.range) {
    range.high = std::clamp(range.low + std::round(input.range->width() / input.step) - 1,
                            range.low, range.high);
  }
  return range;
}

/// The range between the outermost values that the port can hold inside its range.
Interval domain_of(const Input& input) {
  const Interval range = input.wraps ? one_period(input) : input.raw_range();
  if (input.type != PortType{}) return range;
  const Interval inside = inward(input.type, range);
  if (!(inside.width() > 1e-28 && inside.width() < 1e38)) {
    throw InputError(fmt::format("{}: f32 cannot resolve the range [{}, {}] of input '{}'; use f64",
                                 input.where, range.low, range.high, input.name));
  }
  return inside;
}

}  // namespace

void Rows::append(const Rows& more) {
  append_rows(inputs, more.inputs);
  append_rows(wanted, more.wanted);
  append_rows(allowance, more.allowance);
}

Rows Rows::pick(std::span<const std::size_t> rows) const {
  return {pick_rows(inputs, rows), pick_rows(wanted, rows), pick_rows(allowance, rows)};
}

Specification::Specification(const Target& target, const Goal& goal)
    : target_(&target),
      inverse_(dynamic_cast<const Inverse*>(&target)),
      measured_(dynamic_cast<const Measured*>(&target)),
      is_rms_(goal.is_rms),
      signature_(target.signature()),
      allowance_(signature_.outputs.size(), 1) {
  for (const Input& input : inputs()) domain_.push_back(domain_of(input));
  for (std::size_t port = 0; port < outputs().size(); ++port) {
    if (deliverable(port).width() >= 0) continue;
    const Output& output = outputs()[port];
    throw InputError(
        fmt::format("{}: no value of {} lies within the bounds of output '{}'; widen them, or "
                    "change its type or step",
                    output.where, output.type.name(), output.name));
  }
  if (is_measured()) data_rows_ = within_domain(measured_->rows());
  find_circles();
  read_weight(goal);
  if (inverse_ != nullptr) {
    weigh_by_leverage(goal);
  } else {
    weigh_outputs(goal);
  }
}

/// An output's allowance is the change of it that adds 1 to the miss, where it acts most.
void Specification::weigh_by_leverage(const Goal& goal) {
  limit_ = goal.max_error;
  const std::vector<Columns> slopes =
      inverse_->derivatives(reference(snapped(spread_points(domain_, 512))));
  for (std::size_t port = 0; port < outputs().size(); ++port) {
    const Output& output = outputs()[port];
    if (output.max_error || output.max_relative_error) {
      throw InputError(
          fmt::format("{}: this target has one error for all outputs; move max_error to [goal], "
                      "and give no max_relative_error",
                      output.where));
    }
    double squared = 1e-200;
    for (std::size_t row = 0; row < row_count(slopes[port]); ++row) {
      double sum = 0;
      for (const auto& column : slopes[port]) sum += column[row] * column[row];
      squared = std::max(squared, sum);
    }
    allowance_[port] = 1 / std::sqrt(squared) / output.step;
  }
}

void Specification::weigh_outputs(const Goal& goal) {
  const auto absolute = [&](const Output& output) {
    return output.max_error ? output.max_error : goal.max_error;
  };
  const auto is_limited = [&](const Output& output) {
    return absolute(output) || output.max_relative_error;
  };
  const auto unlimited = std::ranges::find_if_not(outputs(), is_limited);
  std::vector<double> scales;
  if (unlimited == outputs().end()) {
    for (const Output& output : outputs()) scales.push_back(absolute(output).value_or(0));
    limit_ = scales.front() > 0 ? scales.front() : outputs().front().max_relative_error;
  } else if (std::ranges::any_of(outputs(), is_limited)) {
    throw InputError(fmt::format(
        "{}: output '{}' has no max_error, though another has; give it one, or set goal.max_error",
        unlimited->where, unlimited->name));
  } else {
    const Rows coarse = rows(snapped(spread_points(domain_, 4096)));
    for (std::size_t port = 0; port < outputs().size(); ++port) {
      const auto [low, high] = std::ranges::minmax(coarse.wanted[port]);
      scales.push_back((high > low ? high - low : 1) * outputs()[port].step);
    }
  }
  for (std::size_t port = 0; port < outputs().size(); ++port) {
    allowance_[port] = scales[port] / limit_.value_or(scales.front()) / outputs()[port].step;
  }
}

Interval Specification::saturation(std::size_t port) const {
  const Output& output = outputs()[port];
  const Interval held = reach(output.type);
  if (!output.bounds) return held;
  return {std::max(held.low, output.raw(output.bounds->low)),
          std::min(held.high, output.raw(output.bounds->high))};
}

Interval Specification::deliverable(std::size_t port) const {
  return inward(outputs()[port].type, saturation(port));
}

std::vector<std::pair<double, double>> Specification::exact(std::size_t port) const {
  const Input& input = inputs().front();
  const Output& output = outputs()[port];
  const Interval held = deliverable(port);
  std::vector<std::pair<double, double>> points;
  for (const auto& [x, y] : output.exact) {
    const bool wrapped = input.wraps && input.range && x >= input.range->high;
    const double value = std::clamp(output.raw(y), held.low, held.high);
    points.emplace_back(snapped({{input.raw(wrapped ? input.range->low : x)}})[0][0],
                        output.type.is_integer() ? std::round(value)
                        : output.type.bits == 32 ? static_cast<float>(value)
                                                 : value);
  }
  return points;
}

double Specification::code_count() const {
  double count = 1;
  for (std::size_t port = 0; port < inputs().size(); ++port) {
    if (!inputs()[port].type.is_integer()) return std::numeric_limits<double>::infinity();
    count *= domain_[port].width() + 1;
  }
  return count;
}

Columns Specification::snapped(Columns raw) const {
  for (std::size_t port = 0; port < raw.size(); ++port) {
    const PortType type = inputs()[port].type;
    for (double& value : raw[port]) {
      value = std::clamp(value, domain_[port].low, domain_[port].high);
      if (type.is_integer()) {
        value = std::nearbyint(value);
      } else if (type.bits == 32) {
        value = static_cast<float>(value);
      }
    }
  }
  return raw;
}

Columns Specification::reference(const Columns& raw) const {
  constexpr std::size_t kBatch = 8192;
  const std::size_t count = row_count(raw);
  Columns values(outputs().size(), std::vector<double>(count));
  parallel_for((count + kBatch - 1) / kBatch, [&](std::size_t batch) {
    const Columns real = in_real_units(
        inputs(), slice_rows(raw, batch * kBatch, std::min(count, (batch + 1) * kBatch)));
    const Columns part = target_->reference(real);
    if (part.size() != values.size() || std::ranges::any_of(part, [&](const auto& column) {
          return column.size() != row_count(real);
        })) {
      throw InputError(fmt::format(
          "the target returned a batch of the wrong size, where {} columns of {} rows are due",
          values.size(), row_count(real)));
    }
    for (std::size_t port = 0; port < part.size(); ++port) {
      std::ranges::copy(part[port], values[port].data() + batch * kBatch);
    }
  });
  return values;
}

Rows Specification::rows(Columns raw) const {
  Rows result{{}, reference(raw), {}};
  for (std::size_t port = 0; port < outputs().size(); ++port) {
    const Output& output = outputs()[port];
    const Interval held = reach(output.type);
    const double overhang = 1 + 1e-9;  // 1.0 in Q15 saturates.
    std::vector<double>& wanted = result.wanted[port];
    for (std::size_t row = 0; row < wanted.size(); ++row) {
      if (output.bounds)
        wanted[row] = std::clamp(wanted[row], output.bounds->low, output.bounds->high);
      const double value = output.raw(wanted[row]);
      if (!std::isfinite(value)) {
        throw InputError(fmt::format(
            "{}: output '{}' is {} at {}; narrow the range, or give it a finite value there",
            output.where, output.name, std::isnan(value) ? "undefined" : "infinite",
            describe(raw, row)));
      }
      if (const auto& circle = circles_[port]) {
        wanted[row] = circle->unwrapped(
            value, (raw[0][row] - domain_[0].low) / std::max(domain_[0].width(), 1e-300));
        continue;
      }
      if (value < held.low - overhang || value > held.high + overhang) {
        throw InputError(fmt::format(
            "{}: output '{}' is {:.7g} at {}, but {} holds only [{:.7g}, {:.7g}]; choose a wider "
            "type, or another step or zero, or saturate it with bounds",
            output.where, output.name, wanted[row], describe(raw, row), output.type.name(),
            output.real(held.low), output.real(held.high)));
      }
      wanted[row] = std::clamp(value, held.low, held.high);
    }
    std::vector<double>& allowance = result.allowance.emplace_back(wanted.size(), allowance_[port]);
    if (!output.max_relative_error || !limit_) continue;
    const double share = *output.max_relative_error / *limit_;
    for (std::size_t row = 0; row < wanted.size(); ++row) {
      allowance[row] =
          std::max({allowance[row], share * std::abs(wanted[row] - output.zero), 1e-300});
    }
  }
  result.inputs = std::move(raw);
  widen_allowances(result);
  return result;
}

Rows Specification::checks(Columns raw) const {
  return inverse_ != nullptr ? Rows{std::move(raw)} : rows(std::move(raw));
}

Columns Specification::errors(const Rows& rows, std::size_t first, Columns results) const {
  if (inverse_ != nullptr) {
    const Columns wanted = slice_rows(rows.inputs, first, first + row_count(results));
    return {inverse_->misses(in_real_units(inputs(), wanted),
                             in_real_units(outputs(), std::move(results)))};
  }
  for (std::size_t port = 0; port < results.size(); ++port) {
    const double* wanted = rows.wanted[port].data() + first;
    const double* allowance = rows.allowance[port].data() + first;
    if (const auto& circle = circles_[port]) {
      for (double& value : results[port])
        value = std::abs(std::remainder(value - *wanted++, circle->turn().width())) / *allowance++;
      continue;
    }
    for (double& value : results[port]) value = std::abs(value - *wanted++) / *allowance++;
  }
  return results;
}

double Specification::error_unit(std::size_t error, const Rows& rows, std::size_t row) const {
  // What the data leave open is no error, so it is not in the unit.
  const bool is_plain =
      inverse_ != nullptr || (is_measured() && !is_rms_ && !outputs()[error].max_relative_error);
  return is_plain ? plain_unit(error) : rows.allowance[error][row] * outputs()[error].step;
}

double Specification::plain_unit(std::size_t error) const {
  return inverse_ != nullptr ? 1 : allowance_[error] * outputs()[error].step;
}

std::vector<double> Specification::real_inputs(const Columns& raw, std::size_t row) const {
  std::vector<double> real;
  for (std::size_t port = 0; port < raw.size(); ++port) {
    real.push_back(inputs()[port].real(raw[port][row]));
  }
  return real;
}

std::string Specification::describe(const Columns& raw, std::size_t row) const {
  std::string text;
  for (std::size_t port = 0; port < raw.size(); ++port) {
    text += fmt::format("{}{} = {:.7g}", port > 0 ? ", " : "", inputs()[port].name,
                        inputs()[port].real(raw[port][row]));
  }
  return text;
}

}  // namespace bitbudget
