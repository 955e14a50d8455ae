#pragma once

#include <bitbudget/powers.hpp>

#include "network.hpp"

namespace bitbudget::mixture {

/// What a layer is asked for.
enum class Duty {
  label,
  probabilities,  ///< And the label.
  posteriors
};

/// The tables of a LayerKernel, without those of its encoding.
std::vector<TableSize> layer_tables(const BasicShape<double, double>& shape, Duty duty);

/// Writes a trained layer as integer code. Its arguments must outlive it.
class LayerKernel {
 public:
  static constexpr int kProbabilityBits = kShareBits;
  static constexpr int kLogBits = kGapBits;

  LayerKernel(Builder& builder, const Network& network, const Encoding& encoding,
              const FeatureReader& read, Duty duty);

  /// f(m|x) in steps of 2^-kProbabilityBits. Not for Duty::label.
  [[nodiscard]] Value posterior(Value component) const;
  /// -ld f(m|x) in steps of 2^-kLogBits, as a function of the component. Not for Duty::label.
  [[nodiscard]] std::function<Value(Value component)> surprisals() const;
  /// Not for Duty::posteriors.
  [[nodiscard]] Decision decide() const;

 private:
  [[nodiscard]] TableRef table(std::string name, std::string meaning, const Weights& group) const;
  [[nodiscard]] Scratch project(const FeatureReader& read) const;
  [[nodiscard]] std::function<Value(Value)> gaussian_costs(const FeatureReader& read) const;
  [[nodiscard]] std::function<Value(Value)> discrete_costs(const FeatureReader& read) const;
  [[nodiscard]] TableRef class_starts() const;
  void normalize(Value least_cost);
  [[nodiscard]] Scratch class_masses() const;

  Builder& builder_;
  const Network& network_;
  const Shape& shape_;
  const Encoding& encoding_;
  Duty duty_;
  std::int64_t components_;
  std::int64_t dimensions_;
  int fraction_bits_;               ///< Of z, in the means' steps. Costs have twice as many.
  std::vector<std::size_t> order_;  ///< The network's components, class by class.
  Value nearest_label_;
  Scratch gaps_;  ///< ld of the best posterior over each one, in steps of 2^-kLogBits.
  Value total_;   ///< The sum of 2^-gap, in steps of 2^-kProbabilityBits.
};

}  // namespace bitbudget::mixture
