#pragma once

#include <bitbudget/classes.hpp>

#include "problem/frame.hpp"

namespace bitbudget {

/// Gives a Classifier's decision its ports.
class ClassFrame final : public Frame {
 public:
  struct Decided {
    Built built;
    std::vector<Setting> figures;
  };

  ClassFrame(const Classes& target, std::uint64_t seed, const CostModel& cost_model)
      : Frame(cost_model), target_(&target), seed_(seed) {}

  [[nodiscard]] const Classes& target() const override { return *target_; }
  [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
  [[nodiscard]] const std::vector<Channel>& channels() const override { return channels_; }
  [[nodiscard]] std::uint64_t seed() const override { return seed_; }
  [[nodiscard]] const Sample& sample(std::size_t /*rows*/) const override { return sample_; }
  [[nodiscard]] Sample at(Columns /*codes*/) const override { return sample_; }

  [[nodiscard]] Built build(const Approximator& approximator, const Point& point) const override;
  [[nodiscard]] Decided decide(const Classifier& classifier, const Point& point,
                               Classifier::Stage stage) const;
  [[nodiscard]] std::optional<Kernel> transform(const Classifier& classifier, const Point& point,
                                                Classifier::Stage stage) const;

 private:
  const Classes* target_;
  std::uint64_t seed_;
  std::vector<Axis> axes_;
  std::vector<Channel> channels_;
  Sample sample_;
};

}  // namespace bitbudget
