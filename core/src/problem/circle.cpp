#include "problem/circle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>

namespace bitbudget {

Circle::Circle(const Output& output, std::vector<double> curve)
    : is_integer_(output.type.is_integer()),
      period_(*output.modulo / output.step),
      low_(output.zero),
      curve_(std::move(curve)) {
  const auto refuse = [&](std::string_view problem) {
    throw InputError(
        fmt::format("{}: modulo of output '{}' {}", output.where, output.name, problem));
  };
  if (output.bounds || output.monotonic != 0 || !output.exact.empty() ||
      output.max_relative_error) {
    refuse("does not go with bounds, monotonic, exact or max_relative_error; remove one");
  }
  if (curve_.front() < low_) low_ -= period_ / 2;
  if (is_integer_) {
    if (std::abs(period_ - std::round(period_)) > 1e-6 || period_ < 1)
      refuse("is no whole number of steps; change the step");
    period_ = std::round(period_);
    const CodeRange codes = output.type.codes();
    const auto top = static_cast<double>(codes.high) + 1;
    if (period_ > top - static_cast<double>(codes.low))
      refuse("is more than its type holds; choose a wider type, or a larger step");
    if (low_ + period_ > top) low_ = output.zero - period_ / 2;
    low_ = std::clamp(std::round(low_), static_cast<double>(codes.low), top - period_);
  }
  for (std::size_t i = 1; i < curve_.size(); ++i)
    curve_[i] = curve_[i - 1] + std::remainder(curve_[i] - curve_[i - 1], period_);
}

double Circle::unwrapped(double value, double share) const {
  if (curve_.size() == 1) return value;
  const double near =
      curve_[std::llround(std::clamp(share, 0.0, 1.0) * static_cast<double>(curve_.size() - 1))];
  return value - period_ * std::round((value - near) / period_);
}

Fixed Circle::wrapped(const Fixed& result, Interval span) const {
  const double largest = std::max({-span.low, span.high, 0.0}) + 2 * period_;
  const int bits = is_integer_ ? 0 : std::max(28 - std::ilogb(largest), 24 - std::ilogb(period_));
  const int surplus = std::clamp(result.fraction_bits - bits, -62, 62);
  const Value half =
      is_integer_ && surplus > 0 && !result.holds_half ? std::int64_t{1} << (surplus - 1) : 0;
  const std::int64_t period = std::llround(std::ldexp(period_, bits));
  const std::int64_t low = std::llround(std::ldexp(low_, bits));
  const Value value = scaled(result.value + half, -surplus) - low;
  if ((period & (period - 1)) == 0) return {(value & (period - 1)) + low, bits};
  // Whole turns lift it above zero, where division rounds down.
  const Value lifted = max(
      value + period * std::llround(std::max(0.0, std::ceil((low_ - span.low) / period_)) + 1), 0);
  return {clamp(lifted - lifted / period * period, 0, period - 1) + low, bits};
}

}  // namespace bitbudget
