#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/problem.hpp>

namespace bitbudget {

/// What an approximator says about a kernel that it built.
struct Remarks {
  /// Per input, raw values worth a look: both sides of each cell's edge, and its middle.
  Columns landmarks;
  double work = 0;
  double log_loss = 0;
  std::vector<Setting> derived;
};

struct Built {
  Kernel kernel;
  Remarks remarks;
};

/// Stands between the ports and an approximator: it shows the target as a Problem, and wraps what
/// the approximator builds into a complete kernel.
class Frame : public Problem {
 public:
  [[nodiscard]] virtual Built build(const Approximator& approximator, const Point& point) const = 0;

  [[nodiscard]] const CostModel& cost_model() const final { return *cost_model_; }

 protected:
  explicit Frame(const CostModel& cost_model) : cost_model_(&cost_model) {}

 private:
  const CostModel* cost_model_;
};

}  // namespace bitbudget
