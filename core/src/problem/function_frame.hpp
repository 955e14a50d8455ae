#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/memo.hpp>
#include <bitbudget/problem.hpp>

#include "problem/fold.hpp"
#include "problem/frame.hpp"
#include "problem/output_stage.hpp"
#include "problem/survey.hpp"

namespace bitbudget {

/// Shows a function in plain codes, and wraps a design in conversions, clamps and rounding.
class FunctionFrame final : public Frame {
 public:
  FunctionFrame(const Specification& specification, const Survey& survey, std::uint64_t seed,
                const CostModel& cost_model);

  [[nodiscard]] const Target& target() const override { return specification_->target(); }
  [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
  [[nodiscard]] const std::vector<Channel>& channels() const override { return channels_; }
  [[nodiscard]] std::uint64_t seed() const override { return seed_; }
  [[nodiscard]] const Sample& sample(std::size_t rows) const override;
  [[nodiscard]] Sample at(Columns codes) const override;

  [[nodiscard]] Built build(const Approximator& approximator, const Point& point) const override;
  /// The approximator sees the codes after these folds.
  [[nodiscard]] Built build_folded(const Approximator& approximator, const Point& point,
                                   std::span<const Fold> folds) const;
  [[nodiscard]] const Specification& specification() const { return *specification_; }

 private:
  [[nodiscard]] OutputStage stage_of(std::size_t port) const;
  [[nodiscard]] double raw(std::size_t axis, double code) const;
  [[nodiscard]] std::vector<double> landmarks(std::size_t axis,
                                              std::span<const std::int64_t> edges) const;

  const Specification* specification_;
  const Survey* survey_;
  std::uint64_t seed_;
  std::vector<KernelInput> ports_;
  std::vector<Axis> axes_;
  std::vector<Channel> channels_;
  std::vector<OutputStage> stages_;
  Memo<const Rows*, Sample> samples_;
};

}  // namespace bitbudget
