// A target: a C++ function of your own, here one that no formula can state.

#include <bitbudget/plugin.hpp>
#include <cmath>

namespace bb = bitbudget;

/// Solves Kepler's equation, mean = E - eccentricity * sin(E), by bisection.
double eccentric_anomaly(double mean, double eccentricity) {
  double anomaly = mean;
  for (int halvings = 1; halvings <= 52; ++halvings) {
    const bool is_past = anomaly - eccentricity * std::sin(anomaly) > mean;
    anomaly += std::ldexp(is_past ? -1 : 1, -halvings);
  }
  return anomaly;
}

class Kepler final : public bb::Target {
 public:
  Kepler(const bb::Scenario& scenario, const bb::Settings& settings)
      : signature_{scenario.inputs, scenario.outputs},
        eccentricity_(settings.number("eccentricity")) {
    if (scenario.inputs.size() != 1 || scenario.outputs.size() != 1)
      settings.refuse({}, "give one [[input]] and one [[output]]");
    if (eccentricity_ < 0 || eccentricity_ >= 1)
      settings.refuse("eccentricity", "must be at least 0, and below 1");
  }

  [[nodiscard]] bb::Signature signature() const override { return signature_; }

  [[nodiscard]] bb::Columns reference(const bb::Columns& inputs) const override {
    bb::Columns outputs = inputs;
    for (double& value : outputs[0]) value = eccentric_anomaly(value, eccentricity_);
    return outputs;
  }

 private:
  bb::Signature signature_;
  double eccentricity_;
};

BITBUDGET_PLUGIN(offers) {
  offers.targets.push_back(
      {.name = "kepler",
       .summary = "The eccentric anomaly of an orbit, from the mean anomaly",
       .options = {{"eccentricity", bb::Option::Type::number, "0.2", "Of the orbit"}},
       .make = [](const bb::Scenario& scenario, const bb::Settings& settings) {
         return std::make_unique<Kepler>(scenario, settings);
       }});
}
