#pragma once

#include <bitbudget/descent.hpp>
#include <bitbudget/encoding.hpp>

#include "em/mixture.hpp"

namespace bitbudget::mixture {

/// The sizes of a layer. They are real numbers while the optimizer plans, and whole ones in a fit.
template <class Count, class Width>
struct BasicShape {
  em::Family family = em::Family::tied_gaussian;
  bool owned = true;
  bool projected = true;  ///< Otherwise a Gaussian's dimensions are the columns, each scaled.
  Count classes = 0;
  Count columns = 0;
  Count dimensions = 0;
  Count components = 0;
  Width projection_bits = 0;
  Width mean_bits = 0;
  Width variance_bits = 0;
  Width weight_bits = 0;  ///< With 0, all components weigh the same.
  Width vote_bits = 0;

  [[nodiscard]] bool gaussian() const { return em::is_gaussian(family); }
  [[nodiscard]] bool diagonal() const { return family == em::Family::diagonal_gaussian; }
};
using Shape = BasicShape<std::size_t, int>;

/// A layer as it is trained. Every bounded group counts in its own levels.
///   u = (columns - centres) * unit
///   z = gain * projection u + offsets, or u itself for a discrete family
///   cost_m = sum (z - mean_m)^2 / 2^variance_m, or z . mean_m for a discrete family,
///            plus penalty_m * 2^penalty_exponent
///   f(m|x) = softmax(-sharpness * cost), which is (8)
struct Network {
  Shape shape;
  std::vector<float> centres;
  float unit = 1;
  Weights projection;  ///< columns x dimensions, or one factor for each column.
  Weights log_gain;
  Weights offsets;
  Weights means;      ///< components x dimensions
  Weights variances;  ///< The same, for the diagonal family.
  Weights penalties;
  int penalty_exponent = 0;
  Weights log_sharpness;
  std::vector<std::int32_t> owners;  ///< If owned: each component's class. Every class has one.
  Weights votes;                     ///< If shared: components x classes, as p(class|m).

  [[nodiscard]] float gain() const;
  [[nodiscard]] float sharpness() const;
  /// The components as the kernel lists them: class by class, if they are owned.
  [[nodiscard]] std::vector<std::size_t> order() const;
  void set_rounding(bool rounding);
  /// Writes u.
  void read(const Encoding& encoding, std::span<const std::int16_t> codes,
            std::span<float> row) const;
};

/// The first `count` of `rows` are there to learn from.
struct Lesson {
  const Encoding& encoding;
  const CodedRows& rows;
  std::size_t count = 0;
  std::uint64_t seed = 0;
  double effort = 0;       ///< The work to spend, as in Decision::work.
  double most_passes = 0;  ///< Over the rows, in refinement.

  /// The first `wanted` rows, and beyond them a few of each class that is rare among those.
  [[nodiscard]] std::vector<std::size_t> sample(std::size_t classes, std::size_t wanted) const;
};

/// Projects the rows and fits the components by EM. Adds to `work`.
Network fit_by_em(const Shape& shape, const Lesson& lesson, double& work);

/// Descends on -log p(class|x), with rounding in the loop. Adds to `work`.
void refine(Network& network, const Lesson& lesson, double& work);

}  // namespace bitbudget::mixture
