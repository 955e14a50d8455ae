#pragma once

#include <bitbudget/scenario.hpp>

#include "optimizer/trial.hpp"

namespace bitbudget {

/// What differs between approximating a function and classifying rows.
class Task {
 public:
  /// Throws InputError.
  static std::unique_ptr<Task> of(const Target& target, const Goal& goal,
                                  const CostModel& cost_model);
  virtual ~Task() = default;

  [[nodiscard]] virtual const Frame& frame() const = 0;
  /// The frame with every symmetry folded away; null if there is none.
  [[nodiscard]] virtual const Frame* folded_frame() const { return nullptr; }
  [[nodiscard]] virtual const Gauge& gauge() const = 0;
  /// Without the budget, which depends on the cost model.
  [[nodiscard]] virtual Demand demand() const = 0;
  /// Throws Unsuitable if the approximator is of the other kind.
  virtual void check(const Approximator& approximator) const = 0;
  /// Brause's output information (2.2) at this error, in bits.
  [[nodiscard]] virtual double output_information(double error) const = 0;
  /// Gives a verified design the work that only a winner is worth, if that keeps it within the
  /// demand.
  virtual void polish(const Branch& /*branch*/, const Demand& /*demand*/, Trial& /*trial*/) const {}
};

}  // namespace bitbudget
