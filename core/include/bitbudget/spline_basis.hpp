#pragma once

#include <array>
#include <bitbudget/builder.hpp>
#include <vector>

namespace bitbudget {

/// The weights of a cell's degree + 1 coefficients in a uniform B-spline of degree 1 to 3, at t
/// from 0 to 1.
inline std::array<double, 4> spline_basis(int degree, double t) {
  const double u = 1 - t;
  if (degree == 1) return {u, t};
  if (degree == 2) return {u * u / 2, 0.5 + t * u, t * t / 2};
  return {u * u * u / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - u * u * (1 - u / 2),
          t * t * t / 6};
}

/// The same cell's polynomial in t, times degree!, lowest power first. `differences` are the
/// forward differences of its coefficients, of order 0 to the degree.
template <class Number>
std::vector<Number> spline_powers(const std::vector<Number>& differences) {
  const auto& d = differences;
  if (d.size() == 2) return d;
  if (d.size() == 3) return {d[0] + d[0] + d[1], d[1] + d[1], d[2]};
  return {(d[0] + d[1]) * 6 + d[2], (d[1] * 2 + d[2]) * 3, d[2] * 3, d[3]};
}

/// The first forward difference of each order.
template <class Number>
std::vector<Number> forward_differences(std::vector<Number> values) {
  for (std::size_t order = 1; order < values.size(); ++order) {
    for (std::size_t i = values.size(); i-- > order;) values[i] = values[i] - values[i - 1];
  }
  return values;
}

}  // namespace bitbudget
