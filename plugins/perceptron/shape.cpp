#include "shape.hpp"

#include <algorithm>

namespace bitbudget::perceptron {
namespace {

/// Positions in a Point.
enum Slot : std::uint8_t { kLayers, kUnits, kSecondUnits, kWeightBits, kSecondBits, kOutputBits };

bool is_deep(const Point& point) { return point[kLayers] == 0; }

}  // namespace

double LayerShape::bias_bits() const { return std::max(7.0, bits + 3); }

Shape::Shape(const Point& point, std::size_t inputs, std::size_t outputs)
    : layers{{static_cast<double>(inputs), point[kUnits], point[kWeightBits]}} {
  if (is_deep(point)) layers.push_back({point[kUnits], point[kSecondUnits], point[kSecondBits]});
  layers.push_back({layers.back().units, static_cast<double>(outputs), point[kOutputBits]});
}

double Shape::weights() const {
  double count = 0;
  for (const LayerShape& layer : layers) count += layer.inputs * layer.units;
  return count;
}

std::vector<TableSize> Shape::tables() const {
  std::vector<TableSize> sizes;
  for (const LayerShape& layer : layers) {
    sizes.push_back({layer.inputs * layer.units, layer.bits});
    sizes.push_back({layer.units, layer.bias_bits()});
  }
  return sizes;
}

std::vector<Parameter> shape_parameters(const Scope& scope) {
  return {Parameter::choice("layers", {"2", "1"}),
          Parameter::count("units", {1, scope.most_units}, scope.units),
          Parameter::count("second_units", {1, scope.most_units}, scope.units),
          Parameter::width("weight_bits", scope.widths, scope.bits),
          Parameter::width("second_bits", scope.widths, scope.bits),
          Parameter::width("output_bits", scope.widths, scope.bits)};
}

void narrow_shape(const Point& point, std::vector<Parameter>& parameters) {
  if (is_deep(point)) return;
  for (const Slot slot : {kSecondUnits, kSecondBits}) {
    Parameter& unused = parameters[slot];
    unused.start = unused.range.high = unused.range.low;
  }
}

}  // namespace bitbudget::perceptron
