#pragma once

#include <bitbudget/memo.hpp>
#include <bitbudget/minimax.hpp>

#include "layouts.hpp"

namespace bitbudget::piecewise {

/// The minimax B-spline of degree 1 to 3 on equal cells. It has cells + degree coefficients.
class Spline {
 public:
  Spline(const Curve& curve, int degree, std::int64_t cells);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const std::vector<double>& coefficients() const { return coefficients_; }
  [[nodiscard]] double error() const { return error_; }

  /// Whole numbers r for which the coefficients base + step r hold the corridor, if it finds any.
  [[nodiscard]] std::optional<std::vector<double>> rounded(std::span<const double> base,
                                                           double step) const;

 private:
  [[nodiscard]] std::vector<double> results(std::span<const double> coefficients) const;

  const Curve* curve_;
  Grid grid_;
  Bands bands_;
  BandedBasis basis_;
  std::vector<std::size_t> first_rows_;  // Per cell, and one past the last.
  std::vector<double> coefficients_;
  double error_ = 0;
};

/// The splines of one curve and degree, each fitted once for all the ways to store it.
class Splines {
 public:
  Splines(const Curve& curve, int degree) : curve_(curve), degree_(degree) {}
  [[nodiscard]] const Spline& with(std::int64_t cells) const {
    return fits_.get(cells, [&] { return Spline(curve_, degree_, cells); });
  }

 private:
  const Curve& curve_;
  int degree_;
  Memo<std::int64_t, Spline> fits_;
};

enum class SplineStorage {
  plain,
  residuals,   ///< Narrow numbers on top of a line or, for degree 1, of a coarse table.
  differences  ///< Of a high order, summed up to the cell: the fewest bits, but a loop over the
               ///< cells.
};

Written write_spline(const Curve& curve, int degree, const Splines& splines, SplineStorage storage,
                     const Site& site);

}  // namespace bitbudget::piecewise
