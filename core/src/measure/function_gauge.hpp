#pragma once

#include "measure/gauge.hpp"
#include "problem/survey.hpp"

namespace bitbudget {

/// Finds a kernel's largest error against a specification.
class FunctionGauge final : public Gauge {
 public:
  FunctionGauge(const Specification& specification, const Survey& survey)
      : specification_(&specification), survey_(&survey) {}

  /// A quick look for the search: a sample that suits the kernel's size, and the `suspects`.
  [[nodiscard]] Reading read(const Kernel& kernel, const Remarks& remarks,
                             const Columns& suspects) const override;

  /// Every code where that is feasible. Otherwise the dense rows, the landmarks, and a local search
  /// from the worst of those.
  [[nodiscard]] Verdict verify(const Kernel& kernel, const Remarks& remarks) const override;

 private:
  [[nodiscard]] bool can_try_every_code(const Kernel& kernel) const;

  const Specification* specification_;
  const Survey* survey_;
};

}  // namespace bitbudget
