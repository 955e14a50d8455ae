#include "classifier.hpp"

#include <algorithm>
#include <array>
#include <bitbudget/memo.hpp>
#include <cmath>

#include "layer_kernel.hpp"
#include "stack.hpp"

namespace bitbudget::mixture {
namespace {

/// Positions in a Point.
enum Slot : std::uint8_t {
  kFamily,
  kOwnership,
  kProjection,
  kTraining,
  kLayers,
  kMap,
  kComponents,
  kDimensions,
  kFirstComponents,
  kMeanBits,
  kProjectionBits,
  kVarianceBits,
  kWeightBits,
  kVoteBits
};

// These keep a kernel within core's limits on operations and scratch arrays.
constexpr double kMostComponents = 4096;
constexpr double kMostDimensions = 64;
constexpr double kMostUnprojected = 4096;
constexpr double kMostEntries = 1 << 19;

template <class Count, class Width>
using Shapes = std::vector<BasicShape<Count, Width>>;

class MixtureClassifier final : public Classifier {
 public:
  MixtureClassifier(const Dataset& data, std::uint64_t seed) : data_(data), seed_(seed) {
    const auto offer = [&](const char* word, em::Family family, Encoding::Kind kind) {
      auto encoding = Encoding::of(data, data.train.size() - data.held_out, kind);
      if (encoding) families_.push_back({word, family, std::move(*encoding)});
    };
    offer("tied", em::Family::tied_gaussian, Encoding::Kind::numbers);
    families_.push_back({"diagonal", em::Family::diagonal_gaussian, families_.front().encoding});
    offer("bernoulli", em::Family::bernoulli, Encoding::Kind::binary);
    offer("categorical", em::Family::categorical, Encoding::Kind::levels);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<std::string> words(families_.size());
    std::ranges::transform(families_, words.begin(), &Family::word);
    const double most = std::max(kMostComponents, classes());
    return {Parameter::choice("family", words),
            Parameter::choice("ownership", {"owned", "shared"}),
            Parameter::choice("projection", {"linear", "none"}),
            Parameter::choice("training", {"refined", "em"}),
            Parameter::choice("layers", {"1", "2"}),
            Parameter::choice("map", {"identity", "logarithm"}),
            Parameter::count("components", {2, most}, std::max(2 * classes(), 32.0)),
            Parameter::count("dimensions", {1, kMostDimensions}, 14),
            Parameter::count("first_components", {2, most}, std::max(classes(), 16.0)),
            Parameter::width("mean_bits", {1, 6}, 4),
            Parameter::width("projection_bits", {1, 8}, 4),
            Parameter::width("variance_bits", {1, 3}, 2),
            Parameter::width("weight_bits", {0, 8}, 4),
            Parameter::width("vote_bits", {1, 6}, 2)};
  }

  [[nodiscard]] bool narrow(const Point& point, std::vector<Parameter>& parameters) const override {
    bool possible = true;
    const auto limit = [&](Slot slot, double low, double high) {
      Parameter& parameter = parameters[slot];
      parameter.range = {std::max(parameter.range.low, low),
                         std::min(parameter.range.high, std::floor(high))};
      possible &= parameter.range.width() >= 0;
      parameter.start =
          std::max(parameter.range.low, std::min(parameter.start, parameter.range.high));
    };
    const auto unused = [&](Slot slot) { limit(slot, 0, parameters[slot].range.low); };
    const Shapes<double, double> layers = shapes<double, double>(point);
    const auto& first = layers.front();
    const auto& last = layers.back();
    const auto rows = static_cast<double>(data_.train.size() - data_.held_out);
    const auto limit_components = [&](Slot slot, const BasicShape<double, double>& shape) {
      const double width =
          (shape.projected ? kMostDimensions : shape.columns) + (shape.owned ? 0 : classes());
      limit(slot, shape.owned ? classes() : 2, std::min(kMostEntries / width, std::max(rows, 2.0)));
    };

    limit_components(kComponents, last);
    if (layers.size() == 2) {
      limit_components(kFirstComponents, first);
    } else {
      unused(kFirstComponents);
    }
    if (first.projected) limit(kDimensions, 1, first.columns);
    if (!last.projected) unused(kDimensions);
    if (!last.gaussian()) unused(kProjectionBits);
    if (!first.diagonal()) unused(kVarianceBits);
    if (first.owned) unused(kVoteBits);
    // Refined, round components do as well by moving as by weighing more.
    if (first.family == em::Family::tied_gaussian && point[kTraining] == 0) unused(kWeightBits);
    return possible && (first.projected || first.columns <= kMostUnprojected);
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    std::vector<TableSize> all = family(point).encoding.tables();
    const Shapes<double, double> layers = shapes<double, double>(point);
    const Duty last = data_.probabilities ? Duty::probabilities : Duty::label;
    for (const auto& shape : layers) {
      const auto more = layer_tables(shape, &shape == &layers.back() ? last : Duty::posteriors);
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }

  [[nodiscard]] Decision decide(const Point& point, Stage stage, Builder& builder) const override {
    Decision decision = stack(point, stage).decide(builder, data_.probabilities);
    // A refitted design knows the held-out rows, which would flatter it.
    const bool by_twin = stage == Stage::refitted && data_.held_out > 0;
    decision.figures = stack(point, by_twin ? Stage::polished : stage).figures();
    return decision;
  }

  [[nodiscard]] std::vector<Fixed> transform(const Point& point, Stage stage,
                                             Builder& builder) const override {
    return stack(point, stage).transform(builder, map(point));
  }

 private:
  struct Family {
    std::string word;
    em::Family family;
    Encoding encoding;
  };

  [[nodiscard]] double classes() const { return static_cast<double>(data_.labels.size()); }
  [[nodiscard]] const Family& family(const Point& point) const {
    return families_[static_cast<std::size_t>(point[kFamily])];
  }
  static em::Map map(const Point& point) {
    return point[kMap] == 0 ? em::Map::identity : em::Map::logarithm;
  }

  template <class Count, class Width>
  [[nodiscard]] Shapes<Count, Width> shapes(const Point& point) const {
    const auto count = [&](Slot slot) { return static_cast<Count>(point[slot]); };
    const auto width = [&](Slot slot) { return static_cast<Width>(point[slot]); };
    const auto layer = [&](em::Family kind, bool projected, Count columns, Count components) {
      const bool owned = point[kOwnership] == 0;
      return BasicShape<Count, Width>{
          .family = kind,
          .owned = owned,
          .projected = projected,
          .classes = static_cast<Count>(data_.labels.size()),
          .columns = columns,
          .dimensions = projected ? std::min(count(kDimensions), columns) : columns,
          .components = components,
          .projection_bits = width(kProjectionBits),
          .mean_bits = width(kMeanBits),
          .variance_bits = width(kVarianceBits),
          .weight_bits = width(kWeightBits),
          .vote_bits = owned ? 0 : width(kVoteBits)};
    };
    const Family& chosen = family(point);
    const bool projected = point[kProjection] == 0 && em::is_gaussian(chosen.family);
    const auto columns = static_cast<Count>(chosen.encoding.columns());
    if (point[kLayers] == 0) return {layer(chosen.family, projected, columns, count(kComponents))};
    return {layer(chosen.family, projected, columns, count(kFirstComponents)),
            layer(em::Family::tied_gaussian, true, count(kFirstComponents), count(kComponents))};
  }

  [[nodiscard]] const Stack& stack(Point point, Stage stage) const {
    // With one layer, only the transform depends on the map.
    if (point[kLayers] == 0) point[kMap] = 0;
    return stacks_.get({point, stage}, [&] {
      const Family& chosen = family(point);
      const CodedRows& rows =
          rows_.get(em::is_gaussian(chosen.family) ? em::Family::tied_gaussian : chosen.family,
                    [&] { return chosen.encoding.encode(data_.train); });
      const Recipe recipe{shapes<std::size_t, int>(point), map(point), point[kTraining] == 0,
                          stage};
      return Stack(recipe, data_, chosen.encoding, rows, seed_);
    });
  }

  const Dataset& data_;
  std::uint64_t seed_;
  std::vector<Family> families_;
  Memo<em::Family, CodedRows> rows_;
  Memo<std::pair<Point, Stage>, Stack> stacks_;
};

}  // namespace

std::unique_ptr<Classifier> make_classifier(const Dataset& data, std::uint64_t seed) {
  return std::make_unique<MixtureClassifier>(data, seed);
}

}  // namespace bitbudget::mixture
