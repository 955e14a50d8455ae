#pragma once

// Gradient descent on numbers that end up in narrow tables. Everything runs in the calling thread.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace bitbudget {

/// The same draws with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  std::size_t below(std::size_t count) { return next() % count; }
  /// Nearly normal, with mean 0 and variance 1, and never beyond 3.5.
  float normal();

 private:
  std::uint64_t state_;
};

/// Deals out the rows 0 to count - 1, shuffled anew for each pass.
class Minibatches {
 public:
  Minibatches(std::size_t count, std::size_t batch, std::uint64_t seed);

  /// Always a full batch, valid until the next call.
  std::span<const std::uint32_t> next();

 private:
  Random random_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> batch_;
  std::size_t dealt_ = 0;
};

/// Noise for input rows. It comes from a pool, because fresh draws would cost more than a step.
class InputNoise {
 public:
  InputNoise(std::size_t columns, float deviation, std::uint64_t seed);

  void add_to(std::span<float> row);

 private:
  Random random_;
  std::vector<float> pool_;
};

/// The share of the full learning rate at `progress` from 0 to 1: a short rise, then a smooth fall
/// that reaches 0 at 1 and stays there.
[[nodiscard]] float rate_schedule(double progress);

/// The 2^bits values lowest, lowest + 1, and so on. The code of each is its position.
struct Levels {
  int bits = 0;
  float lowest = 0;

  /// Symmetric about zero, which is not among them.
  [[nodiscard]] static Levels centred(int bits);
  /// The step that suits centred levels to normal values of this standard deviation.
  [[nodiscard]] static float step_for(float deviation, int bits);
  [[nodiscard]] float width() const { return static_cast<float>((1 << bits) - 1); }
};

/// A group of numbers that Adam trains. Rounding is straight-through: the model reads values(),
/// which may be rounded, and its gradient moves the exact numbers behind them.
class Weights {
 public:
  Weights() = default;
  /// Unbounded, and never rounded.
  explicit Weights(std::vector<float> start);
  /// Kept within the levels.
  Weights(std::vector<float> start, Levels levels);

  [[nodiscard]] std::span<const float> values() const { return values_; }
  /// Of the loss, by values(). Callers add to it.
  [[nodiscard]] std::span<float> gradient() { return gradient_; }
  [[nodiscard]] const Levels& levels() const { return levels_; }
  /// Of the nearest levels.
  [[nodiscard]] std::vector<std::int64_t> codes() const;

  void set_rounding(bool rounding);
  /// Replaces the numbers from `first` on, and forgets their momentum.
  void restart(std::size_t first, std::span<const float> numbers);
  /// Moves each number by up to about `rate`, and clears the gradient.
  void step(float rate);

 private:
  void publish(std::size_t first, std::size_t count);

  Levels levels_;
  bool bounded_ = false;
  bool rounding_ = false;
  std::vector<float> exact_, values_, gradient_, momentum_, power_;
  float momentum_bias_ = 1;
  float power_bias_ = 1;
};

/// The loss -log sum(p_i * credit_i) with p = softmax(scores), where a credit says how far outcome
/// i is right. `scores` become p, and `credits` become q, the shares of that sum. The gradient by
/// the scores is p - q.
float softmax_loss(std::span<float> scores, std::span<float> credits);

}  // namespace bitbudget
