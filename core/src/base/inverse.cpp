#include <bitbudget/inverse.hpp>
#include <cmath>

namespace bitbudget {

std::vector<double> Inverse::misses(const Columns& inputs, const Columns& outputs) const {
  const Columns reached = forward(outputs);
  std::vector<double> distances(row_count(inputs));
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (std::size_t row = 0; row < distances.size(); ++row) {
      const double gap = reached.at(input).at(row) - inputs[input][row];
      distances[row] += gap * gap;
    }
  }
  for (double& distance : distances)
    distance = std::isnan(distance) ? HUGE_VAL : std::sqrt(distance);
  return distances;
}

std::vector<Columns> Inverse::derivatives(const Columns& outputs) const {
  constexpr double kStep = 1e-6;
  const Columns here = forward(outputs);
  std::vector<Columns> slopes;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const auto moved_by = [&](double step) {
      Columns moved = outputs;
      for (double& value : moved[output]) value += step;
      return forward(moved);
    };
    Columns slope = moved_by(kStep);
    Columns behind;
    for (std::size_t input = 0; input < slope.size(); ++input) {
      for (std::size_t row = 0; row < row_count(here); ++row) {
        double& value = slope[input][row];
        if (std::isnan(value) && behind.empty()) behind = moved_by(-kStep);
        value =
            (std::isnan(value) ? here[input][row] - behind[input][row] : value - here[input][row]) /
            kStep;
      }
    }
    slopes.push_back(std::move(slope));
  }
  return slopes;
}

}  // namespace bitbudget
