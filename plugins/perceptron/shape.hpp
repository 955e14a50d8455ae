#pragma once

#include <bitbudget/approximator.hpp>

namespace bitbudget::perceptron {

struct LayerShape {
  double inputs = 0;
  double units = 0;
  double bits = 0;  ///< Per weight.

  /// Biases are rounded only after training, so they need more.
  [[nodiscard]] double bias_bits() const;
};

/// The hidden layers, and then the output layer.
struct Shape {
  std::vector<LayerShape> layers;

  Shape(const Point& point, std::size_t inputs, std::size_t outputs);

  [[nodiscard]] double weights() const;
  [[nodiscard]] std::vector<TableSize> tables() const;
};

/// Where a search begins, and how far it may go.
struct Scope {
  double units = 0;
  double most_units = 0;
  double bits = 0;
  Interval widths;
};

[[nodiscard]] std::vector<Parameter> shape_parameters(const Scope& scope);
/// Pins the second layer's parameters if `point` has no second layer.
void narrow_shape(const Point& point, std::vector<Parameter>& parameters);

}  // namespace bitbudget::perceptron
