#pragma once

#include "network.hpp"

namespace bitbudget::mixture {

/// How to train one or two layers.
struct Recipe {
  std::vector<Shape> shapes;
  em::Map map = em::Map::identity;
  bool refined = true;
  Classifier::Stage stage = Classifier::Stage::search;
};

/// Trained layers, each fitted to the transform of the one before it.
class Stack {
 public:
  /// `rows` are the training rows of `data`, in `encoding`.
  Stack(const Recipe& recipe, const Dataset& data, const Encoding& encoding, const CodedRows& rows,
        std::uint64_t seed);

  [[nodiscard]] Decision decide(Builder& builder, bool probabilities) const;
  /// T_m(x) of (11), for the last layer.
  [[nodiscard]] std::vector<Fixed> transform(Builder& builder, em::Map map) const;
  /// On the held-out rows. None for Stage::search.
  [[nodiscard]] const std::vector<Setting>& figures() const { return figures_; }

 private:
  struct Layer {
    Encoding encoding;
    Network network;
  };

  /// Writes all layers but the last, and returns what that one reads.
  [[nodiscard]] FeatureReader last_input(Builder& builder) const;
  void assess(const CodedRows& rows, Between<std::size_t> range, bool report, bool discrete);

  em::Map map_;
  std::vector<Layer> layers_;
  double log_loss_ = 0;
  double work_ = 0;
  std::vector<Setting> figures_;
};

}  // namespace bitbudget::mixture
