#include "features.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bitbudget::em {
namespace {

BITBUDGET_VECTOR_CLONES void standardize(std::span<const float> row, const float* centres,
                                         const float* gains, float* features) {
  // Limits keep the squares of far-off rows finite, and those of central ones normal.
  constexpr float farthest = 1e12F;
  constexpr float nearest = 1e-9F;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const float z = (row[column] - centres[column]) * gains[column];
    const float distance = std::min(std::abs(z), farthest);
    features[column] = std::copysign(distance < nearest ? 0.0F : distance, z);
  }
}

}  // namespace

void check(const Rows& rows, std::size_t classes) {
  require(rows.columns > 0 && rows.values.size() % rows.columns == 0,
          "the values must fill whole rows");
  require(rows.labels.empty() || rows.labels.size() == rows.count(), "each row needs one label");
  for (const Label label : rows.labels) {
    require(label >= 0 && static_cast<std::size_t>(label) < classes, "a label names no class");
  }
}

Features::Features(const Mixture& mixture)
    : family_(mixture.family),
      size_(mixture.width() * (family_ == Family::diagonal_gaussian ? 2 : 1)),
      levels_(mixture.levels) {
  if (!is_gaussian(family_)) return;
  const std::vector<double> weights = mixture.weights();
  for (std::size_t column = 0; column < mixture.columns; ++column) {
    double mean = 0;
    for (std::size_t m = 0; m < weights.size(); ++m) {
      mean += weights[m] * mixture.means[m * mixture.columns + column];
    }
    double variance = 0;
    for (std::size_t m = 0; m < weights.size(); ++m) {
      const std::size_t at = m * mixture.columns + column;
      const double offset = mixture.means[at] - mean;
      variance += weights[m] * (mixture.variances[at] + offset * offset);
    }
    centres_.push_back(static_cast<float>(mean));
    gains_.push_back(static_cast<float>(
        std::min(1 / std::sqrt(variance), double{std::numeric_limits<float>::max()})));
  }
}

void Features::expand(std::span<const float> row, float* features) const {
  const std::size_t columns = row.size();
  if (is_gaussian(family_)) {
    standardize(row, centres_.data(), gains_.data(), features);
    if (family_ == Family::tied_gaussian) return;
    for (std::size_t column = 0; column < columns; ++column) {
      features[columns + column] = features[column] * features[column];
    }
  } else if (family_ == Family::bernoulli) {
    std::ranges::copy(row, features);
  } else {
    std::fill_n(features, size_, 0.0F);
    for (std::size_t column = 0; column < columns; ++column) {
      if (row[column] >= 0 && row[column] < static_cast<float>(levels_[column])) {
        features[static_cast<std::size_t>(row[column])] = 1;
      }
      features += levels_[column];
    }
  }
}

}  // namespace bitbudget::em
