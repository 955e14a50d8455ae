#pragma once

#include <bitbudget/formula.hpp>
#include <bitbudget/inverse.hpp>
#include <bitbudget/kernel.hpp>
#include <bitbudget/measured.hpp>
#include <bitbudget/scenario.hpp>
#include <bitbudget/target.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "problem/circle.hpp"

namespace bitbudget {

/// Arguments of the exported function, and what should come of them.
struct Rows {
  Columns inputs;     ///< Raw.
  Columns wanted;     ///< Raw, and not rounded.
  Columns allowance;  ///< Raw. A row's error is |result - wanted| / allowance.

  [[nodiscard]] std::size_t size() const { return row_count(inputs); }
  void append(const Rows& more);
  [[nodiscard]] Rows pick(std::span<const std::size_t> rows) const;
};

/// What the exported function must do: its ports, its right answers, and how outputs weigh.
class Specification {
 public:
  /// Throws InputError if the target cannot be held by its ports.
  Specification(const Target& target, const Goal& goal);

  [[nodiscard]] const Target& target() const { return *target_; }
  [[nodiscard]] const std::vector<Input>& inputs() const { return signature_.inputs; }
  [[nodiscard]] const std::vector<Output>& outputs() const { return signature_.outputs; }
  /// Per input, in raw values.
  [[nodiscard]] const std::vector<Interval>& domain() const { return domain_; }
  /// The error not to pass. With one output it is in real units; others are scaled to the first.
  [[nodiscard]] std::optional<double> limit() const { return limit_; }
  /// The raw values at which an output's target saturates: its bounds, or its type's ends.
  [[nodiscard]] Interval saturation(std::size_t port) const;
  /// The outermost raw values within those that the output's type holds.
  [[nodiscard]] Interval deliverable(std::size_t port) const;
  /// An output's `exact` points, as the nearest raw values that the ports hold.
  [[nodiscard]] std::vector<std::pair<double, double>> exact(std::size_t port) const;
  /// An output's raw allowance where its relative limit is not the looser; 0 if it always is.
  [[nodiscard]] double least_allowance(std::size_t port) const { return allowance_[port]; }
  [[nodiscard]] bool is_inverse() const { return inverse_ != nullptr; }
  [[nodiscard]] bool is_measured() const { return measured_ != nullptr; }
  [[nodiscard]] bool is_scattered() const { return is_measured() && measured_->is_scattered(); }
  [[nodiscard]] bool is_rms() const { return is_rms_; }
  [[nodiscard]] const std::optional<Circle>& circle(std::size_t port) const {
    return circles_[port];
  }
  /// The raw values of those real inputs that lie in the domain.
  [[nodiscard]] Columns within_domain(const Columns& real) const;
  /// The raw inputs of a measured target's rows; none for other targets.
  [[nodiscard]] const Columns& data_rows() const { return data_rows_; }
  /// How often each raw input occurs. Throws InputError for a weight that is negative or not
  /// finite.
  [[nodiscard]] std::vector<double> frequencies(const Columns& raw) const;
  /// What 1 on the scale of the limit is in real units, where nothing widens the allowance.
  [[nodiscard]] double plain_unit(std::size_t error) const;
  /// How many different arguments there are; infinite with a float.
  [[nodiscard]] double code_count() const;

  /// Moves each raw value to the nearest that its port can hold inside the domain.
  [[nodiscard]] Columns snapped(Columns raw) const;
  /// Throws InputError where the target is not finite, or leaves an output's type.
  [[nodiscard]] Rows rows(Columns raw) const;
  /// As `rows`, but with only what `errors` needs.
  [[nodiscard]] Rows checks(Columns raw) const;
  /// One per output, or one in all for an Inverse.
  [[nodiscard]] std::size_t error_count() const {
    return inverse_ != nullptr ? 1 : outputs().size();
  }
  /// Per error and row, on the scale of the limit. `results` are raw, for the rows from `first` on.
  [[nodiscard]] Columns errors(const Rows& rows, std::size_t first, Columns results) const;
  /// What 1 on that scale is in real units, at a row.
  [[nodiscard]] double error_unit(std::size_t error, const Rows& rows, std::size_t row) const;
  /// The target as it is, in real units.
  [[nodiscard]] Columns reference(const Columns& raw) const;
  [[nodiscard]] std::vector<double> real_inputs(const Columns& raw, std::size_t row) const;
  /// "x = 1, y = 2"
  [[nodiscard]] std::string describe(const Columns& raw, std::size_t row) const;

 private:
  void find_circles();
  void read_weight(const Goal& goal);
  /// Where the data leave room, and where inputs are rare.
  void widen_allowances(Rows& rows) const;
  void weigh_outputs(const Goal& goal);

  void weigh_by_leverage(const Goal& goal);

  const Target* target_;
  const Inverse* inverse_;
  const Measured* measured_;
  bool is_rms_;
  Signature signature_;
  std::vector<Interval> domain_;
  Columns data_rows_;
  std::vector<std::optional<Circle>> circles_;
  std::optional<Formula> weight_;
  std::string weight_where_;
  double greatest_weight_ = 1;
  std::optional<double> limit_;
  std::vector<double> allowance_;  // Per output, raw.
};

}  // namespace bitbudget
