#pragma once

#include <stdexcept>

#include "mixture.hpp"

// Compiles a function of plain loops twice, and chooses at run time. Both give the same bits.
#ifdef __x86_64__
#define BITBUDGET_VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define BITBUDGET_VECTOR_CLONES
#endif

namespace bitbudget::em {

inline void require(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(rule);
}

/// Throws unless the rows are whole and their labels, if any, are one to a row and below `classes`.
void check(const Rows& rows, std::size_t classes);

[[nodiscard]] inline std::size_t class_of(const Rows& rows, std::size_t row) {
  return rows.labels.empty() ? 0 : static_cast<std::size_t>(rows.labels[row]);
}

/// The features of a row in which log F(x|m) is linear, and whose sums are all that EM needs.
/// Gaussian: z = (x - centre) / scale, and for diagonal variances also z^2; squares of the raw
/// values would cancel in floats. Bernoulli: x. Categorical: an indicator of each level.
class Features {
 public:
  /// Centres and scales by the mixture's own mean and deviation.
  explicit Features(const Mixture& mixture);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] double centre(std::size_t column) const { return centres_[column]; }
  [[nodiscard]] double scale(std::size_t column) const { return 1.0 / gains_[column]; }

  /// Writes size() features.
  void expand(std::span<const float> row, float* features) const;

 private:
  Family family_;
  std::size_t size_;
  std::vector<std::size_t> levels_;
  std::vector<float> centres_;
  std::vector<float> gains_;
};

}  // namespace bitbudget::em
