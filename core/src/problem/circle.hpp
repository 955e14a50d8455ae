#pragma once

#include <bitbudget/approximator.hpp>

namespace bitbudget {

/// An output with `modulo`. Approximators see it unwrapped, and the kernel wraps their result.
class Circle {
 public:
  /// `curve` is the raw target at even steps over the range of a single input, or its value at one
  /// point. Throws InputError if the port cannot hold a turn.
  Circle(const Output& output, std::vector<double> curve);

  /// The raw values of one turn, as the exported function gives them.
  [[nodiscard]] Interval turn() const { return {low_, low_ + period_}; }
  /// The equal of a raw value that lies nearest to the curve, a `share` of the way along the range.
  [[nodiscard]] double unwrapped(double value, double share) const;
  /// `span` holds the result, but for its error.
  [[nodiscard]] Fixed wrapped(const Fixed& result, Interval span) const;

 private:
  bool is_integer_;
  double period_;
  double low_;
  std::vector<double> curve_;
};

}  // namespace bitbudget
