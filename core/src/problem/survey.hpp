#pragma once

#include <bitbudget/memo.hpp>

#include "problem/specification.hpp"

namespace bitbudget {

/// The target, looked at once and closely. Smaller samples are drawn from what that found.
class Survey {
 public:
  /// Throws InputError at a pole, and if rounding to an output's type alone breaks the limit.
  explicit Survey(const Specification& specification);

  /// With one input, sorted by it.
  [[nodiscard]] const Rows& dense() const { return dense_; }
  /// The dense rows are all that there are.
  [[nodiscard]] bool is_complete() const { return complete_; }
  /// As Problem::sample.
  [[nodiscard]] const Rows& rows(std::size_t count) const;
  /// Per axis, about the distance between neighbouring dense rows.
  [[nodiscard]] std::vector<double> spacing() const;

 private:
  [[nodiscard]] Rows thinned(std::size_t count) const;

  const Specification* specification_;
  bool complete_;
  Rows dense_;
  std::vector<double> bend_;  // Per dense row of a curve: its share of the rows of a sample.
  Memo<std::size_t, Rows> samples_;
};

}  // namespace bitbudget
