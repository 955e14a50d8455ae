#pragma once

#include <bitbudget/approximator.hpp>
#include <functional>
#include <span>

namespace bitbudget {

struct Measurement {
  Point point;
  double error = 0;
  double weight = 1;  ///< Up to 1: how much it says about the designs that the goal needs.
};

/// A positive error for any point in range, smooth in counts and widths.
using Predictor = std::function<double(const Point&)>;

/// Predicts errors, so that few designs need building. Safe in several threads at once.
class ErrorModel {
 public:
  virtual ~ErrorModel() = default;

  /// The measurements share their choices, as will the points asked about. An empty result says
  /// that it cannot predict from so little: the optimizer then measures a few designs and asks
  /// again, and in the end turns to `calibrated`.
  [[nodiscard]] virtual Predictor predictor(const Approximator& approximator,
                                            std::span<const Measurement> measurements) const = 0;
};

}  // namespace bitbudget
