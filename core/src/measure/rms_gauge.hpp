#pragma once

#include "measure/gauge.hpp"
#include "problem/survey.hpp"

namespace bitbudget {

/// Finds a kernel's root mean square error, with each input counted as often as it occurs.
class RmsGauge final : public Gauge {
 public:
  RmsGauge(const Specification& specification, const Survey& survey);

  [[nodiscard]] Reading read(const Kernel& kernel, const Remarks& remarks,
                             const Columns& suspects) const override;
  [[nodiscard]] Verdict verify(const Kernel& kernel, const Remarks& remarks) const override;

 private:
  struct Weighted {
    Rows rows;
    std::vector<double> weights;
  };
  [[nodiscard]] Weighted weighted(const Survey& survey, std::size_t count) const;
  [[nodiscard]] Verdict measure(const Kernel& kernel, const Weighted& sample) const;

  const Specification* specification_;
  Weighted quick_;
  Weighted dense_;
};

}  // namespace bitbudget
