#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/setting.hpp>
#include <bitbudget/target.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bitbudget {

/// Labelled rows, as the exported function receives them.
struct Examples {
  std::size_t features = 0;
  std::vector<float> values;         ///< Row by row.
  std::vector<std::int32_t> labels;  ///< Positions in Dataset::labels.

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] std::span<const float> row(std::size_t index) const {
    return std::span(values).subspan(index * features, features);
  }
};

struct Dataset {
  FeatureArray features;
  std::vector<std::string> labels;
  /// Shuffled. The last `held_out` rows judge the search's designs, which must not learn from them.
  /// Every class has a row before those.
  Examples train;
  std::size_t held_out = 0;
  Examples test;               ///< Only ever reported. It may be empty.
  bool probabilities = false;  ///< The exported function gives them too.
  bool refit = true;           ///< The winner learns from all of `train` in the end.
};

/// A target that is labelled rows. Its error is the share of rows misclassified. Its Problem has no
/// axes and no channels.
class Classes : public Target {
 public:
  [[nodiscard]] virtual const Dataset& dataset() const = 0;

  [[nodiscard]] Signature signature() const final { return {}; }
  [[nodiscard]] Columns reference(const Columns& /*inputs*/) const final { return {}; }
};

struct Decision {
  Value label;
  /// If the dataset asks for them: one per class, in steps of 2^-15.
  std::optional<Scratch> probabilities;
  double log_loss = 0;  ///< Mean, on the held-out rows. It settles ties between errors.
  double work = 0;      ///< As Approximation::work.
  /// Whatever else there is to report. Not needed while searching.
  std::vector<Setting> figures;
};

/// An approximator for Classes. It reads its inputs with Builder::feature.
class Classifier : public Approximator {
 public:
  enum class Stage {
    search,    ///< One of many designs: train briefly, without the held-out rows.
    polished,  ///< The winner: train at length, still without them.
    refitted   ///< The same, on all rows.
  };

  /// The tables have the same sizes at every stage.
  [[nodiscard]] virtual Decision decide(const Point& point, Stage stage,
                                        Builder& builder) const = 0;

  /// The same design's last hidden layer, if that is a result in itself; `eval` can write it.
  [[nodiscard]] virtual std::vector<Fixed> transform(const Point& /*point*/, Stage /*stage*/,
                                                     Builder& /*builder*/) const {
    return {};
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> /*inputs*/) const final {
    return {{{decide(point, Stage::search, builder).label}}};
  }
};

}  // namespace bitbudget
