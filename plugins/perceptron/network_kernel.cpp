#include "network_kernel.hpp"

#include <algorithm>
#include <bit>
#include <bitbudget/quantize.hpp>
#include <cmath>

namespace bitbudget::perceptron {
namespace {

/// Products and biases each stay below 2^kSumBits, so that two sums can be subtracted.
constexpr int kSumBits = 28;
constexpr int kActivationBits = 15;

int bit_width(std::int64_t value) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)));
}

Sums write_layer(Builder& builder, const Layer& layer, const std::string& name, const Codes& inputs,
                 double input_unit, std::span<const float> centres) {
  const auto units = static_cast<std::int64_t>(layer.units());
  const Levels levels = layer.weights.levels();
  const int dropped = std::max(0, bit_width(inputs.count * inputs.top) + levels.bits - kSumBits);
  // Doubled, centred levels are whole numbers.
  const auto lowest = static_cast<std::int64_t>(2 * levels.lowest);
  const double unit = std::ldexp(layer.step() * input_unit, dropped - 1);

  std::vector<double> biases(layer.units());
  for (std::size_t k = 0; k < biases.size(); ++k) {
    double centred = 0;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      centred += centres[i] * layer.weights.values()[i * biases.size() + k];
    }
    const double bias = layer.biases.values()[k] / unit - std::ldexp(centred, 1 - dropped);
    biases[k] = std::clamp<double>(bias, -(1 << kSumBits), 1 << kSumBits);
  }
  const FixedFormat format =
      FixedFormat::holding(biases, static_cast<int>(layer.shape.bias_bits()));
  const TableRef weight =
      builder.table(name + "_weights", "Input by input", layer.weights.codes(), levels.bits);
  const TableRef bias =
      builder.table(name + "_biases", "One per unit", format.codes(biases), format.bits);

  const Scratch sums = builder.scratch(units);
  builder.repeat(inputs.count, [&](Value i) {
    const Placed placed = inputs.read(i);
    const Value code = placed.value >> dropped;
    const Value first = placed.column * units;
    builder.repeat(
        units, [&](Value k) { sums.set(k, sums[k] + ((weight[first + k] << 1) + lowest) * code); });
  });
  return {[=](Value k) { return sums[k] + scaled(bias[k], -format.fraction_bits); }, unit};
}

}  // namespace

Sums write_network(Builder& builder, const Network& network, Codes inputs) {
  const std::vector<Layer>& layers = network.layers();
  Sums sums = write_layer(builder, layers.front(), "first", inputs, network.scale().unit,
                          network.scale().centres);
  for (std::size_t index = 1; index < layers.size(); ++index) {
    const Layer& layer = layers[index];
    const auto count = static_cast<std::int64_t>(layer.inputs());
    const int bits =
        std::min(kActivationBits, kSumBits - bit_width(count) - layer.weights.levels().bits);
    // Half as much again as the largest activation seen, before the ReLU saturates.
    const double reach = std::clamp(1.5 * layers[index - 1].peak / sums.unit, 1.0, 0x1p29);
    const int shift = std::ilogb(reach) + 1 - bits;
    const std::int64_t ceiling = (std::int64_t{1} << (bits + shift)) - 1;
    const auto activation = [&](Value k) {
      return Placed{k, scaled(clamp(sums.at(k), 0, ceiling), -shift)};
    };
    inputs = {activation, count, (1 << bits) - 1};
    sums = write_layer(builder, layer, index + 1 == layers.size() ? "output" : "second", inputs,
                       std::ldexp(sums.unit, shift), {});
  }
  return sums;
}

}  // namespace bitbudget::perceptron
