#include "scorer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace bitbudget::em {
namespace {

const Mixture& checked(const Mixture& mixture, const Rows& rows) {
  require(mixture.components > 0 && !mixture.joint.empty() &&
              mixture.joint.size() % mixture.components == 0,
          "a mixture needs a weight for each component and class");
  const bool categorical = mixture.family == Family::categorical;
  require(!categorical || mixture.levels.size() == mixture.columns,
          "each categorical column needs its levels");
  const std::size_t width =
      categorical ? std::reduce(mixture.levels.begin(), mixture.levels.end()) : mixture.columns;
  require(mixture.means.size() == mixture.components * width &&
              (!is_gaussian(mixture.family) || mixture.variances.size() == mixture.means.size()),
          "each component needs all its means and variances");
  require(rows.columns == mixture.columns, "the rows must have the mixture's columns");
  check(rows, mixture.classes());
  return mixture;
}

/// Finite at 0, because a matrix product would turn minus infinity times 0 into NaN.
double log_probability(double probability) { return std::log(std::max(probability, 1e-30)); }

}  // namespace

Scorer::Scorer(const Mixture& mixture, const Rows& rows)
    : rows_(rows),
      features_(checked(mixture, rows)),
      components_(mixture.components),
      slopes_(features_.size() * components_) {
  const std::vector<double> priors = rows.labels.empty() ? mixture.weights() : mixture.joint;
  intercepts_.resize(priors.size());
  for (std::size_t m = 0; m < components_; ++m) {
    const double constant = set_slopes(mixture, m);
    for (std::size_t at = m; at < priors.size(); at += components_) {
      intercepts_[at] = static_cast<float>(constant + std::log(priors[at]));
    }
  }
  if (!is_gaussian(mixture.family)) return;
  for (std::size_t column = 0; column < mixture.columns; ++column) {
    log_unit_ -= std::log(features_.scale(column) * std::sqrt(2 * std::numbers::pi));
  }
}

double Scorer::set_slopes(const Mixture& mixture, std::size_t component) {
  const MutableMatrix slopes{slopes_, features_.size(), components_};
  const std::size_t width = mixture.width();
  double constant = 0;
  for (std::size_t feature = 0; feature < width; ++feature) {
    const std::size_t at = component * width + feature;
    double slope = 0;
    if (is_gaussian(mixture.family)) {
      const double scale = features_.scale(feature);
      const double mean = (mixture.means[at] - features_.centre(feature)) / scale;
      const double precision = scale * scale / mixture.variances[at];
      slope = mean * precision;
      constant += (std::log(precision) - mean * slope) / 2;
      if (mixture.family == Family::diagonal_gaussian) {
        slopes(width + feature, component) = static_cast<float>(-precision / 2);
      }
    } else {
      const bool binary = mixture.family == Family::bernoulli;
      const double absent = binary ? log_probability(1 - mixture.means[at]) : 0;
      slope = log_probability(mixture.means[at]) - absent;
      constant += absent;
    }
    // Far smaller slopes say nothing, and would make denormal products.
    slopes(feature, component) = std::abs(slope) < 1e-20 ? 0 : static_cast<float>(slope);
  }
  return constant;
}

void Scorer::score_part(std::size_t part, std::size_t parts,
                        const std::function<void(const Block&)>& visit) const {
  const std::size_t size = features_.size();
  std::vector<float> expanded(block_rows * size);
  std::vector<float> scores(block_rows * components_);
  const std::size_t end = blocks() * (part + 1) / parts;
  for (std::size_t block = blocks() * part / parts; block < end; ++block) {
    const std::size_t first = block * block_rows;
    const std::size_t count = std::min(block_rows, rows_.count() - first);
    for (std::size_t row = 0; row < count; ++row) {
      features_.expand(rows_.row(first + row), &expanded[row * size]);
      std::copy_n(&intercepts_[class_of(rows_, first + row) * components_], components_,
                  &scores[row * components_]);
    }
    const ConstMatrix features{expanded, count, size};
    multiply_add(features, {slopes_, size, components_}, {scores, count, components_});
    visit({first, features, std::span(scores).first(count * components_)});
  }
}

}  // namespace bitbudget::em
