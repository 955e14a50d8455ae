#pragma once

#include <bitbudget/error_model.hpp>

namespace bitbudget {

/// error = floor + sum over counts of B n^b + sum over groups of k N^g 2^-bits, where N is the
/// geometric mean of the counts. It is fitted to the logarithms of the measured errors.
class Calibrated final : public ErrorModel {
 public:
  [[nodiscard]] Predictor predictor(const Approximator& approximator,
                                    std::span<const Measurement> measurements) const override;
};

}  // namespace bitbudget
