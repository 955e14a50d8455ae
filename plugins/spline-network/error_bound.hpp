#pragma once

#include <bitbudget/problem.hpp>

namespace bitbudget {

/// Brause's m, I_w, I_t, I_W and I_T.
struct NetworkSize {
  double neurons;
  double input_weight_bits;
  double input_threshold_bits;
  double output_weight_bits;
  double output_threshold_bits;
};

/// His worst-case error (3.9), with the parabola's constants replaced by the derivatives of any f.
class ErrorBound {
 public:
  ErrorBound(const Problem& problem, bool direct_input);
  double operator()(const NetworkSize& size) const;

 private:
  /// Of one output, on the scale of the error.
  struct Shape {
    double start;
    double start_curvature;
    double curvature;  // max |f''|, his 2a
    double slope;      // max |f'| left to the neurons, his 2a x1
    double slope_range;
  };
  Interval range_;
  std::vector<Shape> shapes_;
};

}  // namespace bitbudget
