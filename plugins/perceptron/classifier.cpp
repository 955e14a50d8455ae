#include <algorithm>
#include <array>
#include <bitbudget/matrix_product.hpp>
#include <bitbudget/memo.hpp>
#include <bitbudget/powers.hpp>
#include <cmath>
#include <numbers>

#include "network_kernel.hpp"
#include "perceptron.hpp"

namespace bitbudget::perceptron {
namespace {

constexpr int kSharpnessBits = 8;
constexpr double kSearchWork = 1.2e9;
constexpr double kFinalWork = 2e10;
constexpr double kSearchPasses = 60;
constexpr double kFinalPasses = 500;
constexpr double kFewestSteps = 300;
constexpr double kMostEntries = 1 << 19;  // Of a layer, within core's limit on operations.

/// The slopes of the cross-entropy of softmax(scores).
void cross_entropy(std::span<const std::int32_t> labels, Lesson::Rows rows,
                   std::span<float> scores) {
  constexpr float kWidestGap = 30;  // Keeps denormals out of the products.
  const auto each_class = [&](const auto& act) {
    for (std::size_t first = 0; first < scores.size(); first += kBatch) {
      for (std::size_t i = 0; i < kBatch; ++i) act(scores[first + i], i);
    }
  };
  std::array<float, kBatch> highest{};
  std::array<float, kBatch> total{};
  highest.fill(-HUGE_VALF);
  each_class([&](float score, std::size_t i) { highest[i] = std::max(highest[i], score); });
  each_class(
      [&](float& score, std::size_t i) { score = std::max(score - highest[i], -kWidestGap); });
  exponentiate(scores);
  each_class([&](float share, std::size_t i) { total[i] += share; });
  each_class([&](float& share, std::size_t i) { share /= total[i]; });
  for (std::size_t i = 0; i < kBatch; ++i) scores[labels[rows[i]] * kBatch + i] -= 1;
}

Scratch write_softmax(Builder& builder, const Sums& scores, Value highest, std::int64_t classes) {
  constexpr std::int64_t kOne = 1 << kShareBits;
  const double rate = std::ldexp(scores.unit * std::numbers::log2e, kGapBits);
  const Factor factor(std::clamp(rate, 0x1p-24, 0x1p12), kSharpnessBits);
  const Value mantissa =
      builder.number("sharpness", "Of the probabilities", factor.mantissa, kSharpnessBits);
  const int dropped = std::max(0, -factor.exponent - kSharpnessBits);
  const std::int64_t widest = 1 << (29 - kSharpnessBits - std::max(0, factor.exponent));
  const Scratch powers = builder.scratch(classes);
  const Variable total = builder.variable(0);
  builder.repeat(classes, [&](Value k) {
    const Value gap = clamp((highest - scores.at(k)) >> dropped, 0, widest);
    const Value power = power_of_half(scaled(gap * mantissa, factor.exponent + dropped));
    powers.set(k, power);
    total.set(total.get() + power);
  });
  const Value sum = max(total.get(), kOne);
  const Scratch shares = builder.scratch(classes);
  builder.repeat(classes, [&](Value k) {
    shares.set(k, min(((powers[k] << kShareBits) + (sum >> 1)) / sum, kOne));
  });
  return shares;
}

Encoding encoding_of(const Dataset& data) {
  auto encoding = Encoding::of(data, data.train.size() - data.held_out, Encoding::Kind::numbers);
  if (!encoding) throw Unsuitable("it cannot read these features as numbers");
  return std::move(*encoding);
}

class PerceptronClassifier final : public Classifier {
 public:
  PerceptronClassifier(const Dataset& data, std::uint64_t seed)
      : data_(data),
        seed_(seed),
        encoding_(encoding_of(data)),
        rows_(encoding_.encode(data.train)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    const auto widest = static_cast<double>(std::max(encoding_.columns(), data_.labels.size()));
    const double most = std::clamp(std::floor(kMostEntries / widest), 2.0, 512.0);
    return shape_parameters(
        {.units = std::min(32.0, most), .most_units = most, .bits = 4, .widths = {1, 8}});
  }

  [[nodiscard]] bool narrow(const Point& point, std::vector<Parameter>& parameters) const override {
    narrow_shape(point, parameters);
    return true;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    std::vector<TableSize> all = encoding_.tables();
    for (const TableSize& table : shape(point).tables()) all.push_back(table);
    if (data_.probabilities) all.push_back({1, kSharpnessBits});
    return all;
  }

  [[nodiscard]] Decision decide(const Point& point, Stage stage, Builder& builder) const override {
    const Trained& trained =
        trained_.get({point, stage}, [&] { return train(shape(point), stage); });
    const Sums scores =
        write_network(builder, trained.network,
                      {encoding_.reader(builder), static_cast<std::int64_t>(encoding_.features()),
                       encoding_.top});
    const auto classes = static_cast<std::int64_t>(data_.labels.size());
    const Variable highest = builder.variable(-(1 << 30));
    const Variable label = builder.variable(0);
    builder.repeat(classes, [&](Value k) {
      const Value score = scores.at(k);
      label.set(select(score > highest.get(), k, label.get()));
      highest.set(max(highest.get(), score));
    });
    Decision decision{
        .label = label.get(), .log_loss = trained.log_loss, .work = trained.network.work()};
    if (data_.probabilities) {
      decision.probabilities = write_softmax(builder, scores, highest.get(), classes);
    }
    return decision;
  }

 private:
  struct Trained {
    Network network;
    double log_loss = 0;
  };

  [[nodiscard]] Shape shape(const Point& point) const {
    return {point, encoding_.columns(), data_.labels.size()};
  }

  [[nodiscard]] Trained train(const Shape& shape, Stage stage) const {
    const std::size_t all = data_.train.size();
    const std::size_t learned = all - data_.held_out;
    Lesson lesson{.rows = stage == Stage::refitted ? all : learned, .settled = 0.95};
    lesson.read = [&](std::size_t row, std::span<float> codes) {
      encoding_.expand(rows_.row(row), codes);
    };
    lesson.judge = [&](Lesson::Rows rows, std::span<float> scores, double) {
      cross_entropy(rows_.labels, rows, scores);
    };
    const bool searching = stage == Stage::search;
    const auto rows = static_cast<double>(lesson.rows);
    const double steps =
        std::min((searching ? kSearchWork : kFinalWork) / Network::step_work(shape),
                 (searching ? kSearchPasses : kFinalPasses) * rows / kBatch);
    lesson.steps = std::floor(std::max(steps, kFewestSteps));
    // The more weights per row, the more noise it takes to keep them from learning rows by heart.
    lesson.noise = static_cast<float>(std::min(0.25 * std::sqrt(shape.weights() / rows), 0.4));

    Trained trained{Network(shape, lesson, seed_)};
    trained.network.for_each_row(lesson, learned, all, [&](std::size_t row, std::span<float> p) {
      softmax(p);
      trained.log_loss -=
          std::log(p[rows_.labels[row]] + 1e-7) / static_cast<double>(data_.held_out);
    });
    return trained;
  }

  const Dataset& data_;
  std::uint64_t seed_;
  Encoding encoding_;
  CodedRows rows_;
  Memo<std::pair<Point, Stage>, Trained> trained_;
};

}  // namespace

std::unique_ptr<Approximator> make_classifier(const Dataset& data, std::uint64_t seed) {
  return std::make_unique<PerceptronClassifier>(data, seed);
}

}  // namespace bitbudget::perceptron
