#pragma once

#include "problem/function_frame.hpp"

namespace bitbudget {

/// Asks for all of the survey of one input. More inputs make do with a part of theirs.
constexpr std::size_t kSymmetryRows = std::size_t{1} << 18;

/// Shows the half of a problem from a mirror's centre upward.
class FoldedFrame final : public Frame {
 public:
  /// `whole` is `plain` after all of the folds but the last. Both outlive this.
  FoldedFrame(const FunctionFrame& plain, const Problem& whole, std::vector<Fold> folds);

  [[nodiscard]] const Target& target() const override { return plain_->target(); }
  [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
  [[nodiscard]] const std::vector<Channel>& channels() const override { return channels_; }
  [[nodiscard]] std::uint64_t seed() const override { return plain_->seed(); }
  [[nodiscard]] const Sample& sample(std::size_t rows) const override;
  [[nodiscard]] Sample at(Columns codes) const override;

  [[nodiscard]] Built build(const Approximator& approximator, const Point& point) const override;

 private:
  [[nodiscard]] const Sample& folded(const Sample& source) const;
  /// "odd", "even", "quarter-wave"; with several inputs, "even in x, odd in y".
  [[nodiscard]] std::string symmetry() const;

  const FunctionFrame* plain_;
  const Problem* whole_;
  std::vector<Fold> folds_;
  std::vector<Axis> axes_;
  std::vector<Channel> channels_;
  Memo<const Sample*, Sample> samples_;
};

}  // namespace bitbudget
