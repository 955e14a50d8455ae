#include "conformance/exercises.hpp"

#include <fmt/core.h>

#include <bitbudget/classes.hpp>
#include <cmath>

#include "problem/points.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t kProbes = 256;

/// Smooth, with no symmetry, and within 2 of zero.
class Waves final : public Target {
 public:
  explicit Waves(Signature signature) : signature_(std::move(signature)) {}

  [[nodiscard]] Signature signature() const override { return signature_; }

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    Columns outputs(signature_.outputs.size());
    for (std::size_t port = 0; port < outputs.size(); ++port) {
      for (std::size_t row = 0; row < row_count(inputs); ++row) {
        double phase = 0.3 + static_cast<double>(port);
        for (const auto& column : inputs) phase = 0.6 * phase + 2 * column[row];
        outputs[port].push_back(std::sin(phase) + 0.7 * inputs.front()[row]);
      }
    }
    return outputs;
  }

 private:
  Signature signature_;
};

/// Three classes that overlap.
class Clouds final : public Classes {
 public:
  Clouds(PortType type, bool probabilities)
      : dataset_{.features = {type, {{"a"}, {"b"}, {"c"}, {"d"}}},
                 .labels = {"red", "green", "blue"},
                 .train = {.features = 4},
                 .held_out = 60,
                 .test = {.features = 4},
                 .probabilities = probabilities} {
    for (std::size_t row = 0; row < 240; ++row) {
      const std::size_t label = row % 3;
      dataset_.train.labels.push_back(static_cast<std::int32_t>(label));
      for (std::size_t feature = 0; feature < 4; ++feature) {
        const double value = 7 * quasi_random(row, feature) + (feature == label ? 4 : 0);
        dataset_.train.values.push_back(
            static_cast<float>(type.is_integer() ? std::floor(value) : value));
      }
    }
  }

  [[nodiscard]] const Dataset& dataset() const override { return dataset_; }

 private:
  Dataset dataset_;
};

Columns probes_of(PortType type, std::size_t count, Interval range) {
  Columns probes = spread_points(std::vector(count, range), kProbes);
  for (auto& column : probes) {
    for (double& value : column) value = type.is_integer() ? std::round(value) : value;
  }
  return probes;
}

Exercise function_of(std::string name, std::size_t inputs, std::size_t outputs, PortType type) {
  const double step = type.is_integer() ? 1e-3 : 1;
  Signature signature;
  for (std::size_t port = 0; port < inputs; ++port) {
    const Port input{fmt::format("x{}", port), type, step};
    signature.inputs.push_back({input, name, "", Interval{0, 1}});
  }
  for (std::size_t port = 0; port < outputs; ++port) {
    const Port output{fmt::format("y{}", port), type, step};
    signature.outputs.push_back({output, name});
  }
  return {std::move(name), std::make_shared<Waves>(signature),
          probes_of(type, inputs, {-0.1 / step, 1.1 / step})};
}

Exercise classes_of(std::string name, PortType type, bool probabilities) {
  return {std::move(name), std::make_shared<Clouds>(type, probabilities),
          probes_of(type, 4, {0, 14})};
}

}  // namespace

std::vector<Exercise> exercises() {
  const PortType f32;
  const PortType i16{PortType::Kind::signed_integer, 16};
  return {
      function_of("one float", 1, 1, f32),          function_of("one integer", 1, 1, i16),
      function_of("two integers", 2, 1, i16),       function_of("three floats to two", 3, 2, f32),
      classes_of("classes of integers", i16, true), classes_of("classes of floats", f32, false)};
}

}  // namespace bitbudget
