#pragma once

#include <bitbudget/builder.hpp>
#include <bitbudget/problem.hpp>
#include <cstdint>
#include <vector>

namespace bitbudget {

/// Equal cells over an axis, found with one multiplication. Where that buys a shorter multiplier,
/// the last cell reaches a little past the last code.
class Grid {
 public:
  struct Place {
    Value cell;
    Value fraction;  ///< Of the cell, rounded down to `fraction_bits`.
    int fraction_bits = 0;
  };

  Grid(const Axis& axis, std::int64_t cells);

  [[nodiscard]] std::int64_t cells() const { return cells_; }
  /// From codes to cells, and back.
  [[nodiscard]] double position(double code) const;
  [[nodiscard]] double code(double position) const;
  /// For Approximation::edges.
  [[nodiscard]] std::vector<std::int64_t> edges() const;
  /// The fraction has the bits asked for, or fewer if those hold it exactly.
  [[nodiscard]] Place locate(Value code, int fraction_bits) const;

 private:
  std::int64_t cells_;
  int dropped_bits_;  // Of a very long code, so that the product fits.
  std::int64_t last_;
  std::int64_t multiplier_ = 1;
  int shift_ = 0;
};

}  // namespace bitbudget
