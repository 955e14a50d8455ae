#include "stack.hpp"

#include <algorithm>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numbers>

#include "em/information.hpp"
#include "layer_kernel.hpp"
#include "pass.hpp"

namespace bitbudget::mixture {
namespace {

constexpr double kSearchEffort = 1.6e9;
constexpr double kFinalEffort = 4e10;
constexpr double kSearchPasses = 300;
constexpr double kFinalPasses = 2000;
constexpr double kShareOfEm = 0.04;
constexpr std::size_t kAssessedRows = 1 << 12;
/// Between layers, a logarithm has steps of 2^-6 bits, and so reaches down to 2^-16.
constexpr int kPassedLogBits = 6;
constexpr int kPassedBits = 10;

/// The transform (11) of some rows, as codes for the next layer.
void append_transformed(const Network& network, const Encoding& encoding, const CodedRows& rows,
                        Between<std::size_t> range, em::Map map, CodedRows& next) {
  constexpr auto kTop = static_cast<float>(Encoding::kTop);
  // The kernel lists components class by class.
  const std::vector<std::size_t> order = network.order();
  std::vector<float> shares;
  for_each_row(network, encoding, rows, range, [&](std::size_t, std::span<float> scores) {
    shares.assign(scores.begin(), scores.end());
    const auto total = static_cast<float>(softmax(shares));
    for (const std::size_t m : order) {
      const float bits = (scores[m] - total) * std::numbers::log2e_v<float>;
      const float code = map == em::Map::identity ? shares[m] * (1 << kPassedBits)
                                                  : kTop + bits * (1 << kPassedLogBits);
      next.codes.push_back(static_cast<std::int16_t>(std::clamp(code, 0.0F, kTop)));
    }
  });
}

bool is_discrete(const Examples& examples) {
  return std::ranges::all_of(examples.values, [](float x) { return x == std::floor(x); });
}

}  // namespace

Stack::Stack(const Recipe& recipe, const Dataset& data, const Encoding& encoding,
             const CodedRows& rows, std::uint64_t seed)
    : map_(recipe.map) {
  const bool searching = recipe.stage == Classifier::Stage::search;
  const double effort = (searching ? kSearchEffort : kFinalEffort) / recipe.shapes.size();
  const std::size_t size = data.train.size();
  std::size_t count = recipe.stage == Classifier::Stage::refitted ? size : size - data.held_out;
  const std::size_t first_assessed = data.held_out > 0 ? size - data.held_out : 0;
  Between<std::size_t> assessed{first_assessed, std::min(size, first_assessed + kAssessedRows)};

  const CodedRows* inputs = &rows;
  CodedRows transformed;
  std::vector<std::int32_t> labels;
  for (const Shape& shape : recipe.shapes) {
    if (!layers_.empty()) {
      // Only as many rows as the effort can use are transformed, and then the assessed ones.
      const Layer& first = layers_.front();
      const double affordable = std::min(
          effort / 4 / Pass(first.network.shape).work() * Pass::kRows, 0x1p26 / shape.columns);
      const std::vector<std::size_t> sample = Lesson{encoding, rows, count}.sample(
          shape.classes, std::max(static_cast<std::size_t>(affordable), 4 * shape.components));
      count = sample.size();
      CodedRows chosen{rows.features};
      for (std::size_t i = 0; i < count + assessed.width(); ++i) {
        const std::size_t row = i < count ? sample[i] : assessed.low + i - count;
        chosen.codes.insert(chosen.codes.end(), rows.row(row).begin(), rows.row(row).end());
        labels.push_back(rows.labels[row]);
      }
      assessed = {count, labels.size()};
      transformed = {shape.columns, {}, labels};
      append_transformed(first.network, encoding, chosen, {0, labels.size()}, map_, transformed);
      inputs = &transformed;
    }
    Layer layer{layers_.empty() ? encoding : Encoding::plain(shape.columns)};
    Lesson lesson{layer.encoding, *inputs, count, seed,
                  effort * (recipe.refined ? kShareOfEm : 0.5)};
    layer.network = fit_by_em(shape, lesson, work_);
    lesson.effort = effort;
    lesson.most_passes = searching ? kSearchPasses : kFinalPasses;
    if (recipe.refined) refine(layer.network, lesson, work_);
    layer.network.set_rounding(true);
    layers_.push_back(std::move(layer));
  }
  assess(*inputs, assessed, !searching, !searching && is_discrete(data.train));
}

void Stack::assess(const CodedRows& rows, Between<std::size_t> range, bool report, bool discrete) {
  const Layer& last = layers_.back();
  const Shape& shape = last.network.shape;
  const std::span<const std::int32_t> labels = rows.labels.subspan(range.low, range.width());
  std::vector<float> posteriors;
  std::vector<float> classes(labels.size() * shape.classes);
  const auto evaluate = [&](const Network& network) {
    posteriors.clear();
    for_each_row(
        network, last.encoding, rows, range, [&](std::size_t row, std::span<float> scores) {
          softmax(scores);
          class_posteriors(
              network, scores,
              std::span(classes).subspan((row - range.low) * shape.classes, shape.classes));
          if (report) posteriors.insert(posteriors.end(), scores.begin(), scores.end());
        });
  };
  evaluate(last.network);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    log_loss_ -= std::log(classes[i * shape.classes + labels[i]] + 1e-7) / labels.size();
  }
  if (!report) return;

  figures_.push_back(
      {"descriptive_information", em::posterior_information(posteriors, shape.components)});
  if (discrete) {
    const double step = std::ldexp(1.0, -LayerKernel::kProbabilityBits);
    figures_.push_back({"output_entropy", em::partition_entropy(em::partition(
                                              {posteriors, shape.components}, step))});
  }
  const double after = em::class_information(classes, labels);
  Network unrounded = last.network;
  unrounded.set_rounding(false);
  evaluate(unrounded);
  figures_.push_back(
      {"class_information_before_quantization", em::class_information(classes, labels)});
  figures_.push_back({"class_information_after_quantization", after});
}

FeatureReader Stack::last_input(Builder& builder) const {
  const auto& [encoding, network] = layers_.front();
  FeatureReader read = encoding.reader(builder);
  if (layers_.size() == 1) return read;
  const LayerKernel first(builder, network, encoding, read, Duty::posteriors);
  if (map_ == em::Map::identity) {
    return [first](Value m) {
      const Value code = first.posterior(m) >> (LayerKernel::kProbabilityBits - kPassedBits);
      return Placed{m, min(code, Encoding::kTop)};
    };
  }
  return [surprisal = first.surprisals()](Value m) {
    return Placed{
        m, max(Encoding::kTop - (surprisal(m) >> (LayerKernel::kLogBits - kPassedLogBits)), 0)};
  };
}

Decision Stack::decide(Builder& builder, bool probabilities) const {
  const auto& [encoding, network] = layers_.back();
  const Duty duty = probabilities ? Duty::probabilities : Duty::label;
  Decision decision = LayerKernel(builder, network, encoding, last_input(builder), duty).decide();
  decision.log_loss = log_loss_;
  decision.work = work_;
  return decision;
}

std::vector<Fixed> Stack::transform(Builder& builder, em::Map map) const {
  constexpr int kLn2Bits = 16;
  const std::int64_t ln2 = std::lround(std::ldexp(std::numbers::ln2, kLn2Bits));
  const auto& [encoding, network] = layers_.back();
  const LayerKernel last(builder, network, encoding, last_input(builder), Duty::posteriors);
  const auto components = static_cast<std::int64_t>(network.shape.components);
  const bool identity = map == em::Map::identity;
  const auto surprisal = last.surprisals();
  const Scratch mapped = builder.scratch(components);
  builder.repeat(components, [&](Value m) {
    mapped.set(m, identity ? last.posterior(m) : surprisal(m) * -ln2 >> kLn2Bits);
  });
  std::vector<Fixed> units(components);
  for (std::int64_t m = 0; m < components; ++m) {
    units[m] = {mapped[m], identity ? LayerKernel::kProbabilityBits : LayerKernel::kLogBits};
  }
  return units;
}

}  // namespace bitbudget::mixture
