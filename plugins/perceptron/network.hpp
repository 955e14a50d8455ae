#pragma once

#include <bitbudget/descent.hpp>
#include <functional>

#include "shape.hpp"

namespace bitbudget::perceptron {

/// Rows per step. A batch is stored unit by unit, so that loops run along its rows.
inline constexpr std::size_t kBatch = 64;

/// The network reads (code - centre) * unit.
struct InputScale {
  std::vector<float> centres;  ///< Per column.
  float unit = 1;
};

/// Computes step() * weights' * inputs + biases.
struct Layer {
  LayerShape shape;
  Weights weights;  ///< Input by input, in levels.
  Weights biases;
  Weights log_step;
  float peak = 0;  ///< The largest magnitude among its outputs, on the surveyed rows.
  std::vector<float> outputs, slopes;

  Layer(const LayerShape& layer_shape, Random& random);

  [[nodiscard]] std::size_t inputs() const { return static_cast<std::size_t>(shape.inputs); }
  [[nodiscard]] std::size_t units() const { return static_cast<std::size_t>(shape.units); }
  [[nodiscard]] float step() const;
};

struct Lesson {
  using Rows = std::span<const std::uint32_t>;

  std::size_t rows = 0;
  /// Writes a row's codes, column by column.
  std::function<void(std::size_t row, std::span<float> codes)> read;
  /// Replaces a batch's outputs by the loss's slopes. Progress runs from 0 to 1.
  std::function<void(Rows rows, std::span<float> outputs, double progress)> judge;
  double steps = 0;
  float noise = 0;
  /// The progress at which the first layer's weights are final. The others follow, and make up for
  /// its rounding.
  double settled = 1;
};

/// A ReLU network that is trained with its weights rounded.
class Network {
 public:
  Network(const Shape& shape, const Lesson& lesson, std::uint64_t seed);

  /// Of one step of training, as in Approximation::work.
  [[nodiscard]] static double step_work(const Shape& shape);

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] const InputScale& scale() const { return scale_; }
  [[nodiscard]] double work() const { return work_; }

  /// Gives `visit` the outputs of each row from `first` to before `end`.
  void for_each_row(const Lesson& lesson, std::size_t first, std::size_t end,
                    const std::function<void(std::size_t row, std::span<float>)>& visit);

 private:
  void load(const Lesson& lesson, Lesson::Rows rows, InputNoise* noise);
  void forward();
  void backward();
  void train(const Lesson& lesson, std::uint64_t seed);

  InputScale scale_;
  std::vector<Layer> layers_;
  std::vector<float> inputs_, turned_;
  double work_;
};

}  // namespace bitbudget::perceptron
