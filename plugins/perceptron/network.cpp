#include "network.hpp"

#include <algorithm>
#include <array>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numeric>
#include <optional>

namespace bitbudget::perceptron {
namespace {

constexpr std::size_t kSurveyedRows = 1 << 12;
constexpr double kUnroundedShare = 0.2;

/// Evenly spread, because a function's rows may be sorted.
std::vector<std::uint32_t> surveyed_rows(std::size_t rows) {
  const std::size_t count = (std::min(rows, kSurveyedRows) + kBatch - 1) / kBatch * kBatch;
  std::vector<std::uint32_t> chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = i * (rows - 1) / (count - 1);
  return chosen;
}

/// Centres each column, and gives them a mean variance of 1.
InputScale scale_of(const Lesson& lesson, Lesson::Rows rows, std::size_t columns) {
  std::vector<float> codes(columns);
  std::vector<double> sums(columns);
  double squares = 0;
  for (const std::uint32_t row : rows) {
    lesson.read(row, codes);
    for (std::size_t i = 0; i < columns; ++i) {
      sums[i] += codes[i];
      squares += static_cast<double>(codes[i]) * codes[i];
    }
  }
  InputScale scale;
  const auto count = static_cast<double>(rows.size());
  for (const double sum : sums) {
    scale.centres.push_back(static_cast<float>(sum / count));
    squares -= sum * sum / count;
  }
  const double variance = squares / count / static_cast<double>(columns);
  scale.unit = static_cast<float>(1 / std::sqrt(std::max(variance, 1.0)));
  return scale;
}

/// In levels, of weights that fill their range.
float full_deviation(int bits) { return 1 / Levels::step_for(1, bits); }

[[gnu::target_clones("avx2", "default")]] void activate(float* sums, float step, float bias,
                                                        float floor) {
  for (std::size_t i = 0; i < kBatch; ++i) {
    const float sum = sums[i] * step + bias;
    sums[i] = sum > floor ? sum : floor;
  }
}

struct Slopes {
  float bias = 0;
  float log_step = 0;
};

/// Takes a unit's slopes from its outputs back to its sums of levels.
[[gnu::target_clones("avx2", "default")]] Slopes deactivate(float* __restrict slopes,
                                                            const float* __restrict outputs,
                                                            float step, float bias, float floor) {
  constexpr std::size_t kLanes = 8;
  std::array<float, kLanes> by_bias{};
  std::array<float, kLanes> by_step{};
  for (std::size_t i = 0; i < kBatch; ++i) {
    const float slope = slopes[i];
    slopes[i] = outputs[i] > floor ? slope : 0;
  }
  for (std::size_t first = 0; first < kBatch; first += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      by_bias[lane] += slopes[first + lane];
      by_step[lane] += slopes[first + lane] * (outputs[first + lane] - bias);
    }
  }
  for (std::size_t i = 0; i < kBatch; ++i) slopes[i] *= step;
  return {std::accumulate(by_bias.begin(), by_bias.end(), 0.0F),
          std::accumulate(by_step.begin(), by_step.end(), 0.0F)};
}

float floor_of(bool hidden) { return hidden ? 0 : -HUGE_VALF; }

}  // namespace

Layer::Layer(const LayerShape& layer_shape, Random& random)
    : shape(layer_shape), outputs(units() * kBatch), slopes(outputs.size()) {
  const auto bits = static_cast<int>(shape.bits);
  const auto draw = [&](std::size_t count, float deviation) {
    std::vector<float> numbers(count);
    for (float& number : numbers) number = random.normal() * deviation;
    return numbers;
  };
  // The weights start with room to grow.
  const float deviation = full_deviation(bits) / 2;
  const float fan = std::sqrt(static_cast<float>(shape.inputs));
  weights = Weights(draw(inputs() * units(), deviation), Levels::centred(bits));
  biases = Weights(draw(units(), 0.5F / fan));
  log_step = Weights({-std::log(deviation * fan)});
}

float Layer::step() const { return std::exp(log_step.values()[0]); }

Network::Network(const Shape& shape, const Lesson& lesson, std::uint64_t seed) {
  Random random(seed);
  for (const LayerShape& layer : shape.layers) layers_.emplace_back(layer, random);
  const std::vector<std::uint32_t> surveyed = surveyed_rows(lesson.rows);
  scale_ = scale_of(lesson, surveyed, layers_.front().inputs());
  inputs_.resize(scale_.centres.size() * kBatch);
  train(lesson, random.next());
  for (std::size_t first = 0; first < surveyed.size(); first += kBatch) {
    load(lesson, std::span(surveyed).subspan(first, kBatch), nullptr);
    forward();
    for (Layer& layer : layers_) {
      for (const float output : layer.outputs) layer.peak = std::max(layer.peak, std::abs(output));
    }
  }
  work_ = (lesson.steps + static_cast<double>(surveyed.size()) / kBatch) * step_work(shape);
}

double Network::step_work(const Shape& shape) {
  double per_row = 100 + 5 * shape.layers.front().inputs + 5 * shape.layers.back().units;
  for (const LayerShape& layer : shape.layers) per_row += 20 + 3 * layer.units;
  return kBatch * (per_row + 0.4 * shape.weights());
}

void Network::for_each_row(const Lesson& lesson, std::size_t first, std::size_t end,
                           const std::function<void(std::size_t, std::span<float>)>& visit) {
  const Layer& last = layers_.back();
  std::vector<float> outputs(last.units());
  for (; first < end; first += kBatch) {
    std::vector<std::uint32_t> rows(std::min(kBatch, end - first));
    std::iota(rows.begin(), rows.end(), first);
    load(lesson, rows, nullptr);
    forward();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k] = last.outputs[k * kBatch + i];
      visit(rows[i], outputs);
    }
  }
}

void Network::load(const Lesson& lesson, Lesson::Rows rows, InputNoise* noise) {
  std::vector<float> codes(scale_.centres.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lesson.read(rows[i], codes);
    if (noise != nullptr) noise->add_to(codes);
    for (std::size_t k = 0; k < codes.size(); ++k) {
      inputs_[k * kBatch + i] = (codes[k] - scale_.centres[k]) * scale_.unit;
    }
  }
}

void Network::forward() {
  std::span<const float> inputs = inputs_;
  for (Layer& layer : layers_) {
    multiply(ConstMatrix{layer.weights.values(), layer.inputs(), layer.units()}.transposed(),
             {inputs, layer.inputs(), kBatch}, {layer.outputs, layer.units(), kBatch});
    const float step = layer.step();
    for (std::size_t unit = 0; unit < layer.units(); ++unit) {
      activate(&layer.outputs[unit * kBatch], step, layer.biases.values()[unit],
               floor_of(&layer != &layers_.back()));
    }
    inputs = layer.outputs;
  }
}

void Network::backward() {
  for (std::size_t index = layers_.size(); index-- > 0;) {
    Layer& layer = layers_[index];
    const float step = layer.step();
    for (std::size_t unit = 0; unit < layer.units(); ++unit) {
      const Slopes found =
          deactivate(&layer.slopes[unit * kBatch], &layer.outputs[unit * kBatch], step,
                     layer.biases.values()[unit], floor_of(&layer != &layers_.back()));
      layer.biases.gradient()[unit] += found.bias;
      layer.log_step.gradient()[0] += found.log_step;
    }
    const ConstMatrix slopes{layer.slopes, layer.units(), kBatch};
    multiply({index == 0 ? inputs_ : layers_[index - 1].outputs, layer.inputs(), kBatch},
             slopes.transposed(), {layer.weights.gradient(), layer.inputs(), layer.units()});
    if (index == 0) return;
    multiply({layer.weights.values(), layer.inputs(), layer.units()}, slopes,
             {layers_[index - 1].slopes, layer.inputs(), kBatch});
  }
}

void Network::train(const Lesson& lesson, std::uint64_t seed) {
  Minibatches batches(lesson.rows, kBatch, seed);
  std::optional<InputNoise> noise;
  if (lesson.noise > 0) noise.emplace(scale_.centres.size(), lesson.noise / scale_.unit, seed + 1);
  const auto steps = static_cast<std::size_t>(lesson.steps);
  // Short lessons take long strides.
  const auto full_rate = static_cast<float>(std::min(0.08, 2.5 / std::sqrt(lesson.steps)));
  for (std::size_t done = 0; done < steps; ++done) {
    const double progress = (static_cast<double>(done) + 0.5) / lesson.steps;
    if (done == static_cast<std::size_t>(kUnroundedShare * lesson.steps)) {
      for (Layer& layer : layers_) layer.weights.set_rounding(true);
    }
    const Lesson::Rows rows = batches.next();
    load(lesson, rows, noise ? &*noise : nullptr);
    forward();
    layers_.back().slopes = layers_.back().outputs;
    lesson.judge(rows, layers_.back().slopes, progress);
    backward();
    const float rate = full_rate * rate_schedule(progress);
    double settled = lesson.settled;
    for (Layer& layer : layers_) {
      if (progress < settled) {
        layer.weights.step(rate * full_deviation(layer.weights.levels().bits));
      }
      layer.biases.step(rate / 2);
      layer.log_step.step(rate / 8);
      settled += (1 - settled) / 3;
    }
  }
}

}  // namespace bitbudget::perceptron
