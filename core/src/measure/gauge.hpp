#pragma once

#include <bitbudget/design.hpp>

#include "problem/survey.hpp"

namespace bitbudget {

struct Reading {
  double error = 0;  ///< On the scale of Specification::limit.
  double work = 0;   ///< The operations that it took.
};

struct Verdict {
  double error = 0;  ///< On that scale too, with a small reserve unless every code was tried.
  Accuracy accuracy;
  Columns worst;  ///< The raw inputs at which each output errs most.
};

/// Measures kernels against a specification. `landmarks` are as in Built.
class Gauge {
 public:
  Gauge(const Specification& specification, const Survey& survey)
      : specification_(&specification), survey_(&survey) {}

  /// A quick look for the search: a sample that suits the kernel's size, and the `suspects`.
  [[nodiscard]] Reading read(const Kernel& kernel, const Columns& landmarks,
                             const Columns& suspects) const;

  /// Every code where that is feasible. Otherwise the dense rows, the landmarks, and a local search
  /// from the worst of those.
  [[nodiscard]] Verdict verify(const Kernel& kernel, const Columns& landmarks) const;

 private:
  [[nodiscard]] bool can_try_every_code(const Kernel& kernel) const;

  const Specification* specification_;
  const Survey* survey_;
};

}  // namespace bitbudget
