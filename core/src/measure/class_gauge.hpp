#pragma once

#include <bitbudget/classes.hpp>

#include "measure/gauge.hpp"

namespace bitbudget {

/// Counts a kernel's wrong decisions on the held-out rows.
class ClassGauge final : public Gauge {
 public:
  explicit ClassGauge(const Dataset& dataset) : dataset_(&dataset) {}

  [[nodiscard]] Reading read(const Kernel& kernel, const Remarks& remarks,
                             const Columns& suspects) const override;
  /// With the confusions on the held-out and the test rows.
  [[nodiscard]] Verdict verify(const Kernel& kernel, const Remarks& remarks) const override;
  /// For a kernel that learned from all rows: its `twin`, which did not, stands for it on those
  /// held out.
  [[nodiscard]] Verdict verify_refitted(const Kernel& kernel, const Kernel& twin) const;

 private:
  [[nodiscard]] Confusion held_out(const Kernel& kernel) const;
  [[nodiscard]] Verdict verdict(std::vector<Confusion> confusions, const Kernel& kernel) const;

  const Dataset* dataset_;
};

}  // namespace bitbudget
