#pragma once

#include <bitbudget/matrix_product.hpp>

#include "features.hpp"

namespace bitbudget::em {

/// Rows are scored this many at a time, so memory does not grow with rows x components.
constexpr std::size_t block_rows = 192;

struct Block {
  std::size_t first = 0;    ///< The position of its first row.
  ConstMatrix features;     ///< Its rows x features.
  std::span<float> scores;  ///< Its rows x components.
};

/// Computes log F(x|m) f(m), or log F(x|m) f(m, class) for rows with labels, as a matrix product.
/// Tied Gaussians leave out -z^2 / 2 variance, which is the same for all components.
class Scorer {
 public:
  /// Keeps a view of the rows.
  Scorer(const Mixture& mixture, const Rows& rows);

  [[nodiscard]] const Features& features() const { return features_; }
  [[nodiscard]] std::size_t blocks() const { return (rows_.count() + block_rows - 1) / block_rows; }
  /// What the scores lack to be densities in the rows' own units.
  [[nodiscard]] double log_unit() const { return log_unit_; }

  /// Visits in order the blocks of one of `parts` equal parts. Safe in several threads at once.
  void score_part(std::size_t part, std::size_t parts,
                  const std::function<void(const Block&)>& visit) const;

 private:
  /// Sets a component's slopes, and returns the constant term of its log F(x|m).
  double set_slopes(const Mixture& mixture, std::size_t component);

  Rows rows_;
  Features features_;
  std::size_t components_;
  std::vector<float> slopes_;      // features x components
  std::vector<float> intercepts_;  // classes x components, or one row if there are no labels
  double log_unit_ = 0;
};

}  // namespace bitbudget::em
