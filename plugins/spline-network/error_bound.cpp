#include "error_bound.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget {

ErrorBound::ErrorBound(const Problem& problem, bool direct_input)
    : range_(problem.axes().front().range) {
  constexpr int kSteps = 8192;
  const Axis& axis = problem.axes().front();
  const double stride = static_cast<double>(axis.last) / kSteps;
  const double h = std::max(stride, 1e-9) * axis.step;
  Columns codes(1);
  for (int i = 0; i <= kSteps; ++i) codes[0].push_back(i * stride);
  const Sample sample = problem.at(codes);
  for (std::size_t port = 0; port < sample.wanted.size(); ++port) {
    std::vector<double> f = sample.wanted[port];
    const double allowance = std::ranges::min(sample.allowance[port]);
    for (double& value : f) value /= allowance;
    const auto curvature = [&](int i) { return (f[i - 1] - 2 * f[i] + f[i + 1]) / (h * h); };
    const auto slope = [&](int i) { return (f[i + 1] - f[i - 1]) / (2 * h); };
    std::vector<double> slopes{slope(1) - h * curvature(1),
                               slope(kSteps - 1) + h * curvature(kSteps - 1)};
    double sharpest = 0;
    for (int i = 1; i < kSteps; ++i) {
      slopes.push_back(slope(i));
      sharpest = std::max(sharpest, std::abs(curvature(i)));
    }
    const auto [low, high] = std::ranges::minmax(slopes);
    shapes_.push_back({f.front(), curvature(1), sharpest,
                       direct_input ? (high - low) / 2 : std::max(-low, high), high - low});
  }
}

double ErrorBound::operator()(const NetworkSize& size) const {
  const double m = size.neurons;
  const double dx = std::max(range_.width(), 1e-100) / m;
  const auto half_step = [](double range, double bits) {
    return range / 2 * std::exp2(-bits);
  };  // (3.8a)
  double bound = 0;
  for (const Shape& f : shapes_) {
    const double linear = f.curvature * dx * dx / 16;                     // (B.1)
    const double threshold = f.start - f.start_curvature * dx * dx / 16;  // (3.6d)
    const double delta_w = half_step(1 / dx, size.input_weight_bits);
    const double delta_t = half_step(m, size.input_threshold_bits);
    const double delta_W = half_step(dx * f.slope_range, size.output_weight_bits);
    const double delta_T =
        half_step(std::max(std::abs(threshold), linear), size.output_threshold_bits);
    const double farthest = std::max(-range_.low, range_.high);
    const double resolution =
        f.slope * dx * (delta_w * farthest + delta_t) + m * delta_W + delta_T;  // (C.2)
    bound = std::max(bound, linear + resolution);
  }
  return bound;
}

}  // namespace bitbudget
