// Brause's two-layer network (3.3): f(x) = T + sum of W_i S(w_i x + t_i), where S clamps to [0, 1].
// x counts from the low end of its range, which makes t_i = 1 - i in (3.6b).

#include <algorithm>
#include <bitbudget/memo.hpp>
#include <bitbudget/minimax.hpp>
#include <bitbudget/plugin.hpp>
#include <bitbudget/quantize.hpp>
#include <cmath>

#include "error_bound.hpp"

namespace bitbudget {
namespace {

constexpr double kMostNeurons = 2048;

NetworkSize size_at(const Point& point) {
  return {point[0], point[1], point[2], point[3], point[4]};
}

/// The first layer, rounded so that the ramps still meet exactly: w is rounded down, and neurons
/// that its width or that of t cannot place stay idle. The second layer is then fitted to it.
struct Ramps {
  std::int64_t weight = 0;  // w, in steps of 2^-shift per code.
  int shift = 0;
  std::int64_t active = 0;

  Ramps(const Axis& axis, const NetworkSize& size) {
    const double placeable = std::min(size.neurons, std::exp2(size.input_threshold_bits));
    const double exact = placeable / static_cast<double>(axis.last + 1);
    shift = static_cast<int>(size.input_weight_bits) - 1 - std::ilogb(exact);
    weight = static_cast<std::int64_t>(std::ldexp(exact, shift));
    for (; weight % 2 == 0; weight /= 2) --shift;
    active = static_cast<std::int64_t>(per_code() * static_cast<double>(axis.last)) + 1;
  }

  [[nodiscard]] double per_code() const { return std::ldexp(static_cast<double>(weight), -shift); }
};

/// The second layer of one output.
struct Layer {
  FixedFormat weight_format;
  std::vector<std::int64_t> weights;
  FixedFormat threshold_format;
  std::int64_t threshold = 0;
  FixedFormat direct_format;
  std::int64_t direct = 0;
};

/// Rounds the layer that passes through `knots`. Each W_i is rounded against the running sum of
/// those before it, so their errors do not add up as (C.2) fears.
Layer round_layer(std::span<const double> knots, const NetworkSize& size, bool direct_input) {
  const int weight_bits = static_cast<int>(size.output_weight_bits);
  Layer layer;
  layer.threshold_format =
      FixedFormat::holding(knots.first(1), static_cast<int>(size.output_threshold_bits));
  layer.threshold = layer.threshold_format.code(knots[0]);
  std::vector<double> rises;
  for (std::size_t i = 1; i < knots.size(); ++i) rises.push_back(knots[i] - knots[i - 1]);
  double direct = 0;
  if (direct_input) {
    const auto [low, high] = std::ranges::minmax(rises);
    direct = (low + high) / 2;
    layer.direct_format = FixedFormat::holding(std::span(&direct, 1), weight_bits);
    layer.direct = layer.direct_format.code(direct);
    direct = layer.direct_format.value(layer.direct);
    for (double& rise : rises) rise -= direct;
  }
  // Steps far finer than T would only widen the sum.
  const auto [low, high] = std::ranges::minmax(rises);
  const double least = 0x1p-20 * std::max(std::abs(knots[0]), std::abs(direct));
  layer.weight_format = FixedFormat::holding(std::vector{low, high, least}, weight_bits);
  double sum = layer.threshold_format.value(layer.threshold);
  for (std::size_t i = 1; i < knots.size(); ++i) {
    layer.weights.push_back(layer.weight_format.code(knots[i] - sum - direct));
    sum += layer.weight_format.value(layer.weights.back()) + direct;
  }
  layer.weights.resize(static_cast<std::size_t>(size.neurons));
  return layer;
}

class SplineNetwork final : public Approximator, public ClosedForm {
 public:
  SplineNetwork(const Problem& problem, bool direct_input)
      : problem_(problem), direct_input_(direct_input) {
    if (problem.axes().size() != 1) throw Unsuitable("it takes one input");
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    const double codes = static_cast<double>(problem_.axes().front().last) + 1;
    return {Parameter::count("neurons", {1, std::min(kMostNeurons, codes)}, 12),
            Parameter::width("input_weight_bits", {1, 40}, 12),
            Parameter::width("input_threshold_bits", {1, 40}, 12),
            Parameter::width("output_weight_bits", {1, 40}, 16),
            Parameter::width("output_threshold_bits", {1, 40}, 16)};
  }

  /// (3.10)
  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    const NetworkSize size = size_at(point);
    std::vector<TableSize> list{{size.neurons, size.input_weight_bits},
                                {size.neurons, size.input_threshold_bits}};
    for (std::size_t port = 0; port < problem_.channels().size(); ++port) {
      list.push_back({size.neurons, size.output_weight_bits});
      list.push_back({1, size.output_threshold_bits});
      if (direct_input_) list.push_back({1, size.output_weight_bits});
    }
    return list;
  }

  [[nodiscard]] double error_bound(const Point& point) const override {
    return bound_.get(0, [&] { return ErrorBound(problem_, direct_input_); })(size_at(point));
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    const NetworkSize size = size_at(point);
    const Axis& axis = problem_.axes().front();
    const Ramps ramps(axis, size);
    const auto neurons = static_cast<std::int64_t>(size.neurons);
    std::vector<Layer> layers;
    int weight_bits = 1;
    for (const auto& knots : knots_.get(ramps.per_code(), [&] { return fit_knots(ramps); })) {
      layers.push_back(round_layer(knots, size, direct_input_));
      weight_bits = std::max({weight_bits, magnitude_bits(layers.back().weights),
                              magnitude_bits(std::span(&layers.back().direct, 1))});
    }

    // S carries a few bits more than W, and as many more as keep the sum within 32 bits.
    const int sum_bits = weight_bits + bits_needed({0, neurons});
    const int ramp_bits =
        std::min({std::max(weight_bits + 4, 29 - sum_bits), 58 - sum_bits, ramps.shift});
    // Low bits of x that no ramp can show are dropped before they widen the product.
    const int dropped = std::max(0, ramps.shift - ramp_bits - bits_needed({0, ramps.weight}) - 1);
    const Value x = inputs[0] >> dropped;
    const auto activation = [&](Value weight) {
      return (weight * x) >> (ramps.shift - dropped - ramp_bits);
    };

    std::vector<std::int64_t> thresholds;
    Approximation result{{}, {{}}};
    for (std::int64_t i = 0; i < neurons; ++i) {
      thresholds.push_back(std::min(i, ramps.active - 1));
      if (i < ramps.active) {
        result.edges[0].push_back(
            std::llround(std::ceil(static_cast<double>(i) / ramps.per_code())));
      }
    }
    const TableRef w =
        builder.table("input_weights", "w, the first layer's weights",
                      std::vector(neurons, ramps.weight), static_cast<int>(size.input_weight_bits));
    const TableRef t = builder.table("input_thresholds", "-t, the first layer's thresholds",
                                     thresholds, static_cast<int>(size.input_threshold_bits));
    std::vector<TableRef> weights;
    std::vector<Variable> sums;
    for (std::size_t port = 0; port < layers.size(); ++port) {
      const std::string& name = problem_.channels()[port].port.name;
      weights.push_back(builder.table(name + "_weights",
                                      "W, the second layer's weights for " + name,
                                      layers[port].weights, layers[port].weight_format.bits));
      sums.push_back(
          builder.variable(bias(layers[port], name, activation(w[0]), ramp_bits, builder)));
    }
    builder.repeat(neurons, [&](Value i) {
      const Value ramp =
          clamp(activation(w[i]) - (t[i] << ramp_bits), 0, std::int64_t{1} << ramp_bits);  // (3.4)
      for (std::size_t port = 0; port < sums.size(); ++port) {
        sums[port].set(sums[port].get() + weights[port][i] * ramp);
      }
    });
    for (std::size_t port = 0; port < sums.size(); ++port) {
      result.outputs.push_back(
          {sums[port].get(), layers[port].weight_format.fraction_bits + ramp_bits});
    }
    return result;
  }

 private:
  /// T, and W x if there is a direct input, in the steps of the sum. `x` is counted in ramps.
  Value bias(const Layer& layer, const std::string& name, Value x, int ramp_bits,
             Builder& builder) const {
    const int fraction_bits = layer.weight_format.fraction_bits;
    const auto aligned = [](Value value, int exponent) {
      return scaled(value, std::clamp(exponent, -62, 62));
    };
    const Value threshold =
        builder.number(name + "_threshold", "T, the second layer's threshold for " + name,
                       layer.threshold, layer.threshold_format.bits);
    const Value sum =
        aligned(threshold, fraction_bits + ramp_bits - layer.threshold_format.fraction_bits);
    if (!direct_input_) return sum;
    const Value direct = builder.number(name + "_direct", "W of the direct input for " + name,
                                        layer.direct, layer.direct_format.bits);
    return sum + aligned(direct * x, fraction_bits - layer.direct_format.fraction_bits);
  }

  /// Per output, the minimax polyline's values where ramps meet. The tangents of (3.6c) are that
  /// polyline only for a parabola.
  [[nodiscard]] Columns fit_knots(const Ramps& ramps) const {
    const auto last = static_cast<double>(problem_.axes().front().last);
    Columns corners(1);
    for (std::int64_t i = 0; i <= 2 * ramps.active; ++i) {
      corners[0].push_back(
          std::min(last, std::round(0.5 * static_cast<double>(i) / ramps.per_code())));
    }
    Sample sample = problem_.at(corners);
    sample.append(problem_.sample(6 * ramps.active));
    BandedBasis basis{static_cast<std::size_t>(ramps.active) + 1, 2};
    for (const double code : sample.codes[0]) {
      const double position = code * ramps.per_code();
      const double ramp = std::floor(position);
      basis.first.push_back(static_cast<std::size_t>(ramp));
      basis.values.insert(basis.values.end(), {1 - (position - ramp), position - ramp});
    }
    Columns knots;
    for (std::size_t port = 0; port < sample.wanted.size(); ++port) {
      knots.push_back(minimax(basis, sample.wanted[port], sample.allowance[port]));
    }
    return knots;
  }

  const Problem& problem_;
  bool direct_input_;
  Memo<int, ErrorBound> bound_;
  Memo<double, Columns> knots_;
};

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  using Type = bitbudget::Option::Type;
  offers.approximators.push_back(
      {"spline-network",
       "Brause's two-layer network of ramps, for one input",
       {{"direct_input", Type::flag, "false", "Adds the term W x to the second layer"},
        {"neurons", Type::parameter, "", "m, the neurons of the first layer"},
        {"input_weight_bits", Type::parameter, "", "Bits of each w"},
        {"input_threshold_bits", Type::parameter, "", "Bits of each t"},
        {"output_weight_bits", Type::parameter, "", "Bits of each W"},
        {"output_threshold_bits", Type::parameter, "", "Bits of T"}},
       [](const bitbudget::Problem& problem, const bitbudget::Settings& options) {
         return std::make_unique<bitbudget::SplineNetwork>(problem, options.flag("direct_input"));
       }});
}
