// An error model: the error falls with the square of each count, and halves with each bit.

#include <bitbudget/plugin.hpp>
#include <cmath>

namespace bb = bitbudget;

class SquareLaw final : public bb::ErrorModel {
 public:
  [[nodiscard]] bb::Predictor predictor(
      const bb::Approximator& approximator,
      std::span<const bb::Measurement> measurements) const override {
    if (measurements.empty()) return {};
    const auto law = [parameters = approximator.parameters()](const bb::Point& point) {
      double error = 1e-30;
      for (std::size_t i = 0; i < point.size(); ++i) {
        const bb::Parameter::Role role = parameters[i].role;
        if (role == bb::Parameter::Role::count && point[i] > 0) error += std::pow(point[i], -2);
        if (role == bb::Parameter::Role::width && point[i] > 0) error += std::exp2(-point[i]);
        if (role == bb::Parameter::Role::tolerance) error += point[i];
      }
      return error;
    };

    // The one free factor is the weighted geometric mean of what the measurements ask for.
    double sum = 0;
    double weights = 0;
    for (const bb::Measurement& measured : measurements) {
      sum += measured.weight * std::log(measured.error / law(measured.point));
      weights += measured.weight;
    }
    return [law, factor = std::exp(sum / weights)](const bb::Point& point) {
      return factor * law(point);
    };
  }
};

BITBUDGET_PLUGIN(offers) {
  offers.error_models.push_back({.name = "square-law",
                                 .summary = "n^-2 per count plus 2^-bits per width",
                                 .make = [] { return std::make_unique<SquareLaw>(); }});
}
