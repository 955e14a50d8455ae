#pragma once

#include <bitbudget/problem.hpp>
#include <optional>

#include "series.hpp"

namespace bitbudget::chebyshev {

struct Rows {
  Rows(const Problem& problem, Sample source);

  Sample sample;
  Columns places;  ///< Per axis, from -1 to 1.
  /// The error per output unit, indexed [output][direction][row]. An inverse's outputs share their
  /// directions. Any other output has one to itself.
  std::vector<Columns> slopes;
  bool is_inverse = false;
};

/// The dense series of a problem, and the rows to fit to. No tolerance changes them.
struct Spectrum {
  struct Line {
    Term term;        ///< Its digits are the inputs in their own order.
    double size = 0;  ///< The error that leaving it out would typically cause.
  };

  explicit Spectrum(const Problem& problem);

  /// How many lines are larger than `size`.
  [[nodiscard]] std::size_t count_above(double size) const;

  Rows rows;
  /// Of a measured target, whose allowance narrows along lines that few of `rows` meet.
  std::optional<Rows> dense_rows;
  std::vector<Line> lines;  ///< The largest first.
  double scale = 0;  ///< About the error of answering zero, or a whole unit for an output of zeros.
  double beyond = 0;  ///< The largest size among degrees that are too high to be used.
};

}  // namespace bitbudget::chebyshev
