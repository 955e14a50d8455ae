#pragma once

#include <bitbudget/measured.hpp>
#include <memory>

#include "rows.hpp"

namespace bitbudget::samples {

/// What curves, grids and scattered rows have in common.
class Sampled : public Target, public Measured {
 public:
  explicit Sampled(Rows data);

  [[nodiscard]] Signature signature() const override { return data_.ports; }
  [[nodiscard]] const Columns& rows() const override { return tried_; }
  [[nodiscard]] bool is_scattered() const override { return false; }
  [[nodiscard]] Columns doubt(const Columns& /*inputs*/) const override { return {}; }
  [[nodiscard]] Split split() const override { return {}; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return data_.warnings; }

 protected:
  [[nodiscard]] const Rows& data() const { return data_; }
  /// The inputs of those `rows` that lie in the ranges, on their ports' steps.
  [[nodiscard]] Columns inside_ranges(const Columns& rows) const;

 private:
  Rows data_;
  Columns tried_;
};

/// The interval of the rising `knots` that holds `x`, or the nearest.
std::size_t cell_of(std::span<const double> knots, double x);

std::unique_ptr<Target> make_curve(Rows rows);
/// These two take rows that are snapped, sorted and merged. A grid has every combination of `axes`.
std::unique_ptr<Target> make_grid(Rows rows, Columns axes);
std::unique_ptr<Target> make_scatter(Rows rows);

}  // namespace bitbudget::samples
