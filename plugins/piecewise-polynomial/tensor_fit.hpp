#pragma once

#include <bitbudget/grid.hpp>
#include <cstdint>
#include <vector>

#include "tensor_knots.hpp"

namespace bitbudget::piecewise {

double largest_magnitude(const std::vector<double>& values);

/// The coefficients of a tensor product of B-splines, with the last axis fastest.
struct Lattice {
  Lattice(const std::vector<Axis>& axes, const std::vector<std::int64_t>& cells, int order);

  [[nodiscard]] bool has_next(std::size_t coefficient, std::size_t axis) const;

  int degree;
  std::vector<Grid> grids;
  std::vector<Knots> knots;  ///< Per axis, in place of the grids, if the cells are uneven.
  std::vector<std::size_t> strides;
  std::vector<std::size_t> offsets{0};  ///< Of a cell's coefficients from its first, rising.
  std::size_t size = 1;
};

/// Coefficient i is (base + codes[i]) * gain * 2^exponent.
struct RoundedTensor {
  std::vector<std::int64_t> codes;
  std::int64_t base = 0;
  std::int64_t gain = 1;
  int exponent = 0;
};

/// Fits one lattice to a problem's rows.
class TensorFitter {
 public:
  /// Throws KernelError if the lattice is too large to fit. It must outlive the fitter.
  TensorFitter(const Problem& problem, const Lattice& lattice);

  /// Near minimax, by Lawson's iteration.
  [[nodiscard]] std::vector<double> fit(std::size_t port) const;
  /// To unsigned codes of `bits` bits, which are then repaired singly and in pairs.
  [[nodiscard]] RoundedTensor round(std::size_t port, const std::vector<double>& coefficients,
                                    int bits) const;
  /// Per output, in the unit of Approximation::work.
  [[nodiscard]] double work() const;

 private:
  class Repair;

  [[nodiscard]] double pass_work() const;
  [[nodiscard]] int passes() const;
  /// Per row, signed and in allowances.
  [[nodiscard]] std::vector<double> errors(std::size_t port,
                                           const std::vector<double>& coefficients) const;
  [[nodiscard]] std::vector<double> least_squares(std::size_t port,
                                                  const std::vector<double>& emphasis,
                                                  double error) const;

  const Lattice& lattice_;
  Sample rows_;                      // Sorted by cell.
  std::vector<std::size_t> firsts_;  // Per row, the first coefficient of its cell.
  std::vector<std::size_t> begins_;  // Per coefficient, the first row whose cell starts there.
  Columns basis_;                    // Per offset and row.
};

}  // namespace bitbudget::piecewise
