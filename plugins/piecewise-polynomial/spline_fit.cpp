#include "spline_fit.hpp"

#include <algorithm>
#include <bitbudget/spline_basis.hpp>

namespace bitbudget::piecewise {

Spline::Spline(const Curve& curve, int degree, std::int64_t cells)
    : curve_(&curve),
      grid_(curve.axis(), cells),
      basis_{static_cast<std::size_t>(cells + degree), static_cast<std::size_t>(degree + 1)} {
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    first_rows_.push_back(bands_.size());
    const Bands rows = cell_rows(curve, grid_, cell, cells <= 8 ? degree : 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto factors =
          spline_basis(degree, grid_.position(rows.x[row]) - static_cast<double>(cell));
      basis_.first.push_back(cell);
      basis_.values.insert(basis_.values.end(), factors.begin(), factors.begin() + degree + 1);
      bands_.x.push_back(rows.x[row]);
      bands_.centre.push_back(rows.centre[row]);
      bands_.half.push_back(rows.half[row]);
    }
  }
  first_rows_.push_back(bands_.size());
  coefficients_ = minimax(basis_, bands_.centre, bands_.half);
  const std::vector<double> values = results(coefficients_);
  for (std::size_t row = 0; row < values.size(); ++row)
    error_ = std::max(error_, std::abs(values[row] - bands_.centre[row]) / bands_.half[row]);
}

std::vector<double> Spline::results(std::span<const double> coefficients) const {
  std::vector<double> values(bands_.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    for (std::size_t k = 0; k < basis_.width; ++k)
      values[row] += basis_.values[row * basis_.width + k] * coefficients[basis_.first[row] + k];
  }
  return values;
}

std::optional<std::vector<double>> Spline::rounded(std::span<const double> base,
                                                   double step) const {
  const std::size_t count = coefficients_.size();
  std::vector<double> codes(count);
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    codes[i] = std::round((coefficients_[i] - base[i]) / step);
    values[i] = base[i] + step * codes[i];
  }
  values = results(values);
  const auto miss = [&](std::size_t row, double change) {
    return std::abs(values[row] + change - bands_.centre[row]) / bands_.half[row];
  };
  // Moves coefficient i by `first` steps and the next by `second`, if that lowers a high power of
  // the misses.
  const auto move = [&](std::size_t i, double first, double second) {
    const std::size_t begin = first_rows_[i + 1 >= basis_.width ? i + 1 - basis_.width : 0];
    const std::size_t end = first_rows_[std::min(i + 2, first_rows_.size() - 1)];
    const auto change = [&](std::size_t row) {
      const auto factor = [&](std::size_t k) {
        return k < basis_.width ? basis_.values[row * basis_.width + k] : 0;
      };
      return step *
             (first * factor(i - basis_.first[row]) + second * factor(i + 1 - basis_.first[row]));
    };
    const auto power = [](double x) {
      return std::min(x * x * x * x, 1e30) * x * x * x * x * x * x * x * x;
    };
    double gain = 0;
    for (std::size_t row = begin; row < end; ++row)
      gain += power(miss(row, 0)) - power(miss(row, change(row)));
    if (gain <= 1e-9) return false;
    for (std::size_t row = begin; row < end; ++row) values[row] += change(row);
    codes[i] += first;
    if (i + 1 < count) codes[i + 1] += second;
    return true;
  };
  for (int pass = 0; pass < 6; ++pass) {
    bool holds = true;
    for (std::size_t cell = 0; cell + 1 < first_rows_.size(); ++cell) {
      const auto is_off = [&] {
        for (std::size_t row = first_rows_[cell]; row < first_rows_[cell + 1]; ++row) {
          if (miss(row, 0) > 1) return true;
        }
        return false;
      };
      if (!is_off()) continue;
      holds = false;
      bool moved = false;
      for (std::size_t i = cell > 0 ? cell - 1 : 0; i < cell + basis_.width; ++i) {
        for (const double second : {0, 1, -1})
          moved = move(i, 1, second) || move(i, -1, second) || moved;
      }
      if (!moved) return std::nullopt;
    }
    if (holds) return curve_->keeps_direction(values) ? std::optional(codes) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace bitbudget::piecewise
