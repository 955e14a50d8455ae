#include <algorithm>
#include <bitbudget/memo.hpp>
#include <bitbudget/powers.hpp>
#include <cmath>

#include "network_kernel.hpp"
#include "perceptron.hpp"

namespace bitbudget::perceptron {
namespace {

constexpr int kInputBits = 14;
constexpr int kGainBits = 12;
constexpr int kResultBits = 16;  // Below a channel's step.
constexpr double kMostWork = 2e9;

/// The network's output z stands for middle * 2^exponent + reach * z.
struct OutputScale {
  double reach;
  int exponent;
  std::int64_t middle;

  explicit OutputScale(Interval span)
      : reach(std::max({span.width() / 2, std::abs(span.low) * 0x1p-12, 1e-30})),
        exponent(std::ilogb(reach)),
        middle(std::llround(std::ldexp(span.low + span.width() / 2, -exponent))) {}

  [[nodiscard]] int middle_bits() const { return std::max(1, bits_needed({middle, middle})); }
  [[nodiscard]] double scaled(double wanted) const {
    return (wanted - std::ldexp(static_cast<double>(middle), exponent)) / reach;
  }
};

/// The power of two that gives an axis's codes kInputBits.
int input_shift(const Axis& axis) {
  return kInputBits - 1 - std::ilogb(static_cast<double>(std::max<std::int64_t>(axis.last, 1)));
}

/// A sample as the network sees it, row by row.
struct Rows {
  std::vector<float> codes, wanted, weights;
};

/// The slopes of a loss that goes from squares to fourth powers of the weighted errors. They have
/// one size throughout training, however small the errors become.
void lean_to_worst(const Rows& sample, Lesson::Rows rows, std::span<float> outputs,
                   double progress) {
  const std::size_t channels = outputs.size() / kBatch;
  const auto each_output = [&](const auto& act) {
    for (std::size_t k = 0; k < channels; ++k) {
      for (std::size_t i = 0; i < kBatch; ++i) act(outputs[k * kBatch + i], rows[i] * channels + k);
    }
  };
  float squares = 1e-20F;
  each_output([&](float& output, std::size_t entry) {
    output = (output - sample.wanted[entry]) * sample.weights[entry];
    squares += output * output;
  });
  const float per_typical = std::sqrt(static_cast<float>(outputs.size()) / squares);
  const auto lean = static_cast<float>(std::min(1.0, 2 * progress * progress));
  each_output([&](float& error, std::size_t entry) {
    const float relative = error * per_typical;
    error = relative * (1 - lean + lean * relative * relative / 3) * sample.weights[entry];
  });
}

class Regression final : public Approximator {
 public:
  explicit Regression(const Problem& problem) : problem_(problem) {
    for (const Channel& channel : problem.channels()) scales_.emplace_back(channel.span);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    const auto axes = static_cast<double>(problem_.axes().size());
    return shape_parameters(
        {.units = std::min(2 + 2 * axes, 16.0), .most_units = 128, .bits = 8, .widths = {2, 10}});
  }

  [[nodiscard]] bool narrow(const Point& point, std::vector<Parameter>& parameters) const override {
    narrow_shape(point, parameters);
    return true;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    std::vector<TableSize> all = shape(point).tables();
    for (const OutputScale& scale : scales_) {
      all.push_back({1, kGainBits});
      if (scale.middle != 0) all.push_back({1, static_cast<double>(scale.middle_bits())});
    }
    return all;
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    const Network& network = networks_.get(point, [&] { return train(shape(point)); });
    const Scratch codes = builder.scratch(std::ssize(inputs));
    for (std::int64_t i = 0; i < std::ssize(inputs); ++i) {
      codes.set(i, scaled(inputs[i], input_shift(problem_.axes()[i])));
    }
    const auto read = [&](Value i) { return Placed{i, codes[i]}; };
    const Sums sums =
        write_network(builder, network, {read, std::ssize(inputs), (1 << kInputBits) - 1});

    // Outputs lie within 1.5 of zero, so saturating at 4 or more loses nothing.
    const int sum_bits = std::ilogb(std::clamp(8 / sums.unit, 1.0, 0x1p30));
    const int dropped = std::max(0, sum_bits + kGainBits - 30);
    Approximation result{.work = network.work()};
    for (std::int64_t k = 0; k < std::ssize(scales_); ++k) {
      const OutputScale& scale = scales_[k];
      const int fraction_bits = kResultBits - scale.exponent;
      const Factor gain(std::ldexp(sums.unit * scale.reach, fraction_bits + dropped), kGainBits);
      const std::string suffix = std::to_string(k);
      const Value sum = clamp(sums.at(k), -(1 << sum_bits), 1 << sum_bits) >> dropped;
      const Value factor =
          builder.number("gain" + suffix, "Of an output", gain.mantissa, kGainBits);
      Value value = scaled(sum * factor, gain.exponent);
      if (scale.middle != 0) {
        const Value middle =
            builder.number("middle" + suffix, "Of an output", scale.middle, scale.middle_bits());
        value = value + (middle << kResultBits);
      }
      result.outputs.push_back({value, fraction_bits});
    }
    return result;
  }

 private:
  [[nodiscard]] Shape shape(const Point& point) const {
    return {point, problem_.axes().size(), scales_.size()};
  }

  [[nodiscard]] Rows rows_of(const Sample& sample) const {
    Rows rows;
    std::vector<double> weights;
    for (std::size_t row = 0; row < sample.size(); ++row) {
      for (std::size_t i = 0; i < sample.codes.size(); ++i) {
        const double code = std::ldexp(sample.codes[i][row], input_shift(problem_.axes()[i]));
        rows.codes.push_back(static_cast<float>(code));
      }
      for (std::size_t k = 0; k < scales_.size(); ++k) {
        rows.wanted.push_back(static_cast<float>(scales_[k].scaled(sample.wanted[k][row])));
        weights.push_back(std::min(scales_[k].reach / sample.allowance[k][row], 1e100));
      }
    }
    const double heaviest = std::max(std::ranges::max(weights), 1e-100);
    for (const double weight : weights)
      rows.weights.push_back(static_cast<float>(weight / heaviest));
    return rows;
  }

  [[nodiscard]] Network train(const Shape& shape) const {
    const std::size_t axes = problem_.axes().size();
    const std::size_t asked = axes == 1 ? 1 << 10 : 1 << 14;
    const Rows& sample = rows_.get(asked, [&] { return rows_of(problem_.sample(asked)); });
    Lesson lesson{.rows = sample.codes.size() / axes, .settled = 0.85};
    lesson.read = [&](std::size_t row, std::span<float> codes) {
      std::copy_n(&sample.codes[row * axes], axes, codes.begin());
    };
    lesson.judge = [&](Lesson::Rows rows, std::span<float> outputs, double progress) {
      lean_to_worst(sample, rows, outputs, progress);
    };
    // A curve has cheaper approximators, so it gets short lessons.
    const double wished = (axes == 1 ? 5 : 60) * shape.weights() + 300;
    lesson.steps = std::ceil(std::min(wished, kMostWork / Network::step_work(shape)));
    return {shape, lesson, problem_.seed()};
  }

  const Problem& problem_;
  std::vector<OutputScale> scales_;
  Memo<std::size_t, Rows> rows_;
  Memo<Point, Network> networks_;
};

}  // namespace

std::unique_ptr<Approximator> make_regression(const Problem& problem) {
  return std::make_unique<Regression>(problem);
}

}  // namespace bitbudget::perceptron
