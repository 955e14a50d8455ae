#pragma once

#include <bitbudget/design.hpp>

#include "problem/frame.hpp"

namespace bitbudget {

struct Reading {
  double error = 0;    ///< On the scale of the goal's limit.
  double work = 0;     ///< The operations that it took.
  std::string breach;  ///< A promise that the kernel breaks.
};

struct Verdict {
  double error = 0;  ///< On that scale too, with a small reserve if a worse input may exist.
  Accuracy accuracy;
  Columns worst;  ///< The raw inputs at which each output errs most.
  std::string breach;
};

/// Measures kernels against the target.
class Gauge {
 public:
  virtual ~Gauge() = default;

  /// A quick look for the search. It includes the raw inputs in `suspects`.
  [[nodiscard]] virtual Reading read(const Kernel& kernel, const Remarks& remarks,
                                     const Columns& suspects) const = 0;
  [[nodiscard]] virtual Verdict verify(const Kernel& kernel, const Remarks& remarks) const = 0;
};

}  // namespace bitbudget
