#pragma once

#include <bitbudget/inverse.hpp>
#include <bitbudget/problem.hpp>

#include "training/train.hpp"

namespace bitbudget::kohonen {

/// Teaches by moving if the target is an Inverse, and by examples otherwise.
class ProblemTeacher final : public Teacher {
 public:
  explicit ProblemTeacher(const Problem& problem);

  [[nodiscard]] Pairs correct(Pairs answers) const override;

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] bool moves() const { return inverse_ != nullptr; }
  /// The least change of an output that can make one unit of error.
  [[nodiscard]] double allowance(std::size_t port) const { return allowances_[port]; }
  /// What the answers lack, in units of error: per axis if it moves, and otherwise per channel.
  [[nodiscard]] Columns misses(const Pairs& answers) const;
  /// The target's error for one row of those. NaN where the answer is not allowed.
  [[nodiscard]] double error(const Columns& misses, std::size_t row) const;

 private:
  const Problem* problem_;
  const Inverse* inverse_;
  std::vector<double> allowances_;
};

}  // namespace bitbudget::kohonen
