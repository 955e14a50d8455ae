#pragma once

#include <bitbudget/comparison.hpp>

namespace bitbudget {

/// One scenario of a comparison, with the one optimizer that all its points share.
class Subject {
 public:
  /// Throws InputError.
  Subject(const ComparedScenario& compared, std::vector<Aim> ladder, const Registry& registry);

  [[nodiscard]] const std::vector<Aim>& ladder() const { return ladder_; }
  [[nodiscard]] std::vector<std::string> approximators() const {
    return optimizer_->approximators();
  }
  /// All that decides a point, apart from the program. Empty if that cannot be told.
  [[nodiscard]] std::string key(const std::string& approximator, const Aim& aim) const;
  /// A failure is a row with its reason.
  [[nodiscard]] ComparisonRow row(const std::string& approximator, const Aim& aim) const;

 private:
  void prepare_for_ladder(const Registry& registry);

  Scenario scenario_;
  std::vector<Aim> ladder_;
  std::unique_ptr<Optimizer> optimizer_;
  std::optional<std::string> digest_;
};

}  // namespace bitbudget
