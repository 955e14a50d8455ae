#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <bitbudget/classes.hpp>
#include <bitbudget/descent.hpp>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/ranges.hpp>
#include <map>

#include "support/fitting.hpp"

namespace bitbudget::testing {

using Pins = std::map<std::string, double>;
using Stage = Classifier::Stage;
/// Gives the features of a row of this class.
using Source = std::function<std::vector<float>(int label, Random& random)>;

inline Dataset draw(const Source& source, const char* type, int classes, int learned,
                    int held_out = 600) {
  Dataset data{.held_out = static_cast<std::size_t>(held_out)};
  Random random(7);
  for (int row = 0; row < learned + held_out; ++row) {
    const std::vector<float> values = source(row % classes, random);
    data.train.features = values.size();
    data.train.values.insert(data.train.values.end(), values.begin(), values.end());
    data.train.labels.push_back(row % classes);
  }
  data.features.type = PortType::parse(type).value_or(PortType{});
  for (std::size_t i = 0; i < data.train.features; ++i)
    data.features.entries.push_back({std::to_string(i)});
  for (int label = 0; label < classes; ++label) data.labels.push_back(std::to_string(label));
  return data;
}

/// A plugin's classifier for some rows, at its starting point but for the pins.
class ClassifierSubject : Classes, Problem {
 public:
  ClassifierSubject(const std::string& plugin, Dataset data, const Pins& pins)
      : data_(std::move(data)) {
    owner_ = registry().approximator(plugin, "test").make(*this, {});
    std::vector<Parameter> parameters = owner_->parameters();
    const auto settle = [&] {
      point_.clear();
      for (const Parameter& one : parameters)
        point_.push_back(pins.contains(one.name) ? pins.at(one.name) : one.start);
    };
    settle();
    REQUIRE(owner_->narrow(point_, parameters));
    settle();
  }

  /// On the held-out rows. Checks that the kernel is as large as announced, and keeps to 32 bits.
  double accuracy(Stage stage = Stage::search) {
    Builder builder;
    builder.classify(data_.features, data_.labels);
    decision = classifier().decide(point_, stage, builder);
    builder.output(port("label", "u16"), decision.label);
    if (decision.probabilities)
      builder.output(port("probabilities", "u16"), *decision.probabilities);
    const ProvenKernel proven = prove(std::move(builder).finish());
    std::size_t bits = 0;
    for (const Table& table : proven.kernel.tables) bits += table.values.size() * table.bits;
    CHECK(bits == Footprint{owner_->tables(point_)}.table_bits());
    CHECK(std::ranges::all_of(proven.ranges,
                              [](CodeRange range) { return bits_needed(range) <= 32; }));
    outputs = run(proven.kernel, held_out());
    double right = 0;
    for (std::size_t i = 0; i < data_.held_out; ++i) right += outputs[0][i] == label(i) ? 1 : 0;
    return right / data_.held_out;
  }

  [[nodiscard]] Columns transformed() const {
    Builder builder;
    builder.classify(data_.features, {});
    int count = 0;
    for (const Fixed& unit : classifier().transform(point_, Stage::search, builder)) {
      KernelOutput output = port(std::to_string(count++), "f64");
      output.fraction_bits = unit.fraction_bits;
      builder.output(output, unit.value);
    }
    return run(prove(std::move(builder).finish()).kernel, held_out());
  }

  [[nodiscard]] int label(std::size_t row) const { return data_.train.labels[first() + row]; }

  Decision decision;
  Columns outputs;

 private:
  static KernelOutput port(std::string name, const char* type) {
    return {{std::move(name), PortType::parse(type).value_or(PortType{})}};
  }
  [[nodiscard]] std::size_t first() const { return data_.train.size() - data_.held_out; }
  [[nodiscard]] Columns held_out() const {
    Columns columns(data_.train.features);
    for (std::size_t row = first(); row < data_.train.size(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i)
        columns[i].push_back(data_.train.row(row)[i]);
    }
    return columns;
  }
  [[nodiscard]] const Classifier& classifier() const {
    return dynamic_cast<const Classifier&>(*owner_);
  }

  [[nodiscard]] const Dataset& dataset() const override { return data_; }
  [[nodiscard]] const Target& target() const override { return *this; }
  [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }
  [[nodiscard]] const std::vector<Channel>& channels() const override { return channels_; }
  [[nodiscard]] std::uint64_t seed() const override { return 1; }
  [[nodiscard]] const CostModel& cost_model() const override { return *cost_model_; }
  [[nodiscard]] const Sample& sample(std::size_t /*rows*/) const override { return sample_; }
  [[nodiscard]] Sample at(Columns /*codes*/) const override { return sample_; }

  Dataset data_;
  std::vector<Axis> axes_;
  std::vector<Channel> channels_;
  Sample sample_;
  std::unique_ptr<CostModel> cost_model_ = registry().cost_model("bits", "test").make();
  std::unique_ptr<Approximator> owner_;
  Point point_;
};

/// Two classes on the corners of a square, as in exclusive or, 1.5 deviations from either axis.
inline std::vector<float> corners(int label, Random& random) {
  const float x = random.below(2) == 0 ? 1.5F : -1.5F;
  return {x + random.normal(), (label == 0 ? x : -x) + random.normal(), random.normal()};
}
inline constexpr double kBayesOnCorners = 0.875;  // p^2 + (1 - p)^2, with p = Phi(1.5).

}  // namespace bitbudget::testing
