#pragma once

#include <bitbudget/grid.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace bitbudget::piecewise {

/// Uneven cells over an axis, whose lengths are whole units of 2^shift codes.
struct Knots {
  /// From codes to cells.
  [[nodiscard]] double position(double code) const;
  [[nodiscard]] std::vector<std::int64_t> edges() const;
  /// By a scan and a division.
  [[nodiscard]] Grid::Place locate(Builder& builder, const std::string& name, Value code,
                                   int fraction_bits) const;

  std::vector<std::int64_t> units;  ///< Where each cell starts, and where the last one ends.
  int shift = 0;
};

/// Places knots where straight lines along one axis miss the target least.
class KnotPlanner {
 public:
  KnotPlanner(const Problem& problem, std::size_t axis);

  /// The most cells that an axis has room for.
  static std::int64_t unit_count(const Axis& axis);

  [[nodiscard]] Knots plan(std::int64_t cells) const;

 private:
  int shift_;
  Columns costs_;  // Of a cell, by its end and its start.
};

}  // namespace bitbudget::piecewise
