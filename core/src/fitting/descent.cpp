#include <algorithm>
#include <bitbudget/descent.hpp>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numeric>

namespace bitbudget {
namespace {

constexpr float kMomentumDecay = 0.9F;
constexpr float kPowerDecay = 0.99F;
constexpr std::size_t kNoiseStarts = 1 << 13;

/// To the nearest whole number, in a form that vectorizes on every processor.
float nearest(float value) {
  constexpr float kNoFraction = 0x1.8p23F;
  return (value + kNoFraction) - kNoFraction;
}

[[gnu::target_clones("avx2", "default")]] void adam(std::size_t count, float rate,
                                                    float* __restrict exact,
                                                    float* __restrict gradient,
                                                    float* __restrict momentum,
                                                    float* __restrict power) {
  // Keeps idle numbers' averages from decaying into slow denormals.
  constexpr float kTrickle = 1e-12F;
  for (std::size_t i = 0; i < count; ++i) {
    const float slope = gradient[i] + kTrickle;
    momentum[i] += (1 - kMomentumDecay) * (slope - momentum[i]);
    power[i] += (1 - kPowerDecay) * (slope * slope - power[i]);
    exact[i] -= rate * momentum[i] / (std::sqrt(power[i]) + 1e-6F);
    gradient[i] = 0;
  }
}

[[gnu::target_clones("avx2", "default")]] void confine(std::span<float> exact, float lowest,
                                                       float highest) {
  for (float& number : exact) {
    const float raised = number < lowest ? lowest : number;
    number = raised > highest ? highest : raised;
  }
}

}  // namespace

std::uint64_t Random::next() {
  // SplitMix64.
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

float Random::normal() {
  const std::uint64_t bits = next();
  float sum = 0;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<float>((bits >> shift) & 0xffff);
  return (sum / 0xffff - 2) * std::sqrt(3.0F);
}

Minibatches::Minibatches(std::size_t count, std::size_t batch, std::uint64_t seed)
    : random_(seed), order_(count), batch_(batch) {
  std::iota(order_.begin(), order_.end(), 0);
}

std::span<const std::uint32_t> Minibatches::next() {
  for (std::uint32_t& row : batch_) {
    std::swap(order_[dealt_], order_[dealt_ + random_.below(order_.size() - dealt_)]);
    row = order_[dealt_];
    if (++dealt_ == order_.size()) dealt_ = 0;
  }
  return batch_;
}

InputNoise::InputNoise(std::size_t columns, float deviation, std::uint64_t seed)
    : random_(seed), pool_(kNoiseStarts + columns) {
  for (float& draw : pool_) draw = random_.normal() * deviation * std::sqrt(0.5F);
}

void InputNoise::add_to(std::span<float> row) {
  // The difference of two stretches has millions of values, too many to learn by heart.
  const float* one = &pool_[random_.below(kNoiseStarts)];
  const float* other = &pool_[random_.below(kNoiseStarts)];
  for (std::size_t i = 0; i < row.size(); ++i) row[i] += one[i] - other[i];
}

float rate_schedule(double progress) {
  constexpr double kRise = 0.02;
  const double left = std::max(0.0, 1 - progress);
  return static_cast<float>(std::min(1.0, progress / kRise) * left * left * (3 - 2 * left));
}

Levels Levels::centred(int bits) { return {bits, -Levels{bits}.width() / 2}; }

float Levels::step_for(float deviation, int bits) {
  // Near Max's (1960) best uniform steps.
  const float span = 3.2F * std::sqrt(0.35F + 0.65F * static_cast<float>(bits));
  return deviation * std::ldexp(span, -bits);
}

Weights::Weights(std::vector<float> start)
    : exact_(std::move(start)),
      values_(exact_),
      gradient_(exact_.size()),
      momentum_(exact_.size()),
      power_(exact_.size()) {}

Weights::Weights(std::vector<float> start, Levels levels) : Weights(std::move(start)) {
  levels_ = levels;
  bounded_ = true;
  publish(0, exact_.size());
}

std::vector<std::int64_t> Weights::codes() const {
  std::vector<std::int64_t> codes(exact_.size());
  std::ranges::transform(exact_, codes.begin(), [this](float number) {
    return static_cast<std::int64_t>(nearest(number - levels_.lowest));
  });
  return codes;
}

void Weights::set_rounding(bool rounding) {
  rounding_ = rounding && bounded_;
  publish(0, exact_.size());
}

void Weights::restart(std::size_t first, std::span<const float> numbers) {
  std::ranges::copy(numbers, &exact_[first]);
  std::fill_n(&momentum_[first], numbers.size(), 0.0F);
  publish(first, numbers.size());
}

void Weights::step(float rate) {
  momentum_bias_ = std::max(momentum_bias_ * kMomentumDecay, 1e-9F);
  power_bias_ = std::max(power_bias_ * kPowerDecay, 1e-9F);
  adam(exact_.size(), rate * std::sqrt(1 - power_bias_) / (1 - momentum_bias_), exact_.data(),
       gradient_.data(), momentum_.data(), power_.data());
  publish(0, exact_.size());
}

void Weights::publish(std::size_t first, std::size_t count) {
  const std::span<float> exact = std::span(exact_).subspan(first, count);
  const float lowest = levels_.lowest;
  // The outer levels get nearly as much room as the others, and so hold as firmly.
  const float room = rounding_ ? 0.49F : 0;
  if (bounded_) confine(exact, lowest - room, lowest + levels_.width() + room);
  float* values = values_.data() + first;
  if (rounding_) {
    for (std::size_t i = 0; i < count; ++i) values[i] = lowest + nearest(exact[i] - lowest);
  } else {
    std::ranges::copy(exact, values);
  }
}

float softmax_loss(std::span<float> scores, std::span<float> credits) {
  softmax(scores);
  float sum = 1e-30F;
  for (std::size_t i = 0; i < scores.size(); ++i) sum += credits[i] *= scores[i];
  for (float& credit : credits) credit /= sum;
  return -std::log(sum);
}

}  // namespace bitbudget
