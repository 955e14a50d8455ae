#include "pass.hpp"

#include <algorithm>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numbers>
#include <utility>

namespace bitbudget::mixture {
namespace {

constexpr std::size_t kVector = 16;

std::size_t padded(std::size_t count) { return (count + kVector - 1) / kVector * kVector; }

/// z is clamped to this, as in the kernel.
float reach_of(const Shape& shape) { return 1.5F * static_cast<float>(1 << shape.mean_bits); }

[[gnu::target_clones("avx2", "default")]] void add_multiple(float* __restrict sums, float factor,
                                                            const float* __restrict terms,
                                                            std::size_t count) {
  for (std::size_t first = 0; first < count; first += kVector) {
    for (std::size_t i = 0; i < kVector; ++i) sums[first + i] += factor * terms[first + i];
  }
}

}  // namespace

Pass::Pass(const Shape& shape)
    : shape_(shape),
      width_(shape.dimensions * (shape.diagonal() ? 2 : 1) + 1),
      stride_(padded(width_)),
      padded_components_(padded(shape.components)),
      inputs_(kRows * shape.columns),
      statistics_(kRows * stride_),
      statistic_slopes_(statistics_.size()),
      scores_(kRows * padded_components_),
      factors_(shape.components * stride_),
      factors_transposed_(width_ * padded_components_),
      factor_slopes_(factors_.size()),
      projection_(shape.projected ? shape.columns * padded(shape.dimensions) : 0),
      projection_slopes_(projection_.size()),
      precisions_(shape.diagonal() ? shape.components * shape.dimensions : 0) {
  std::fill_n(&factors_transposed_[(width_ - 1) * padded_components_], padded_components_, -1e30F);
}

double Pass::work() const {
  const std::size_t products = padded_components_ * (width_ + 16) + 2 * projection_.size();
  const std::size_t votes = shape_.owned ? 0 : shape_.classes;
  const std::size_t per_row = 600 + products / 8 + 4 * shape_.columns + 16 * (stride_ + votes);
  const std::size_t numbers = shape_.components * (width_ + votes) + projection_.size();
  return static_cast<double>(kRows * per_row + 14 * numbers);
}

std::span<float> Pass::input(std::size_t row) {
  return std::span(inputs_).subspan(row * shape_.columns, shape_.columns);
}

std::span<const float> Pass::z(std::size_t row) const {
  return std::span(statistics_).subspan(row * stride_, shape_.dimensions);
}

std::span<const float> Pass::scores(std::size_t row) const {
  return std::span(scores_).subspan(row * padded_components_, padded_components_);
}

void Pass::project(const Network& network) {
  const std::size_t dimensions = shape_.dimensions;
  const std::span<const float> weights = network.projection.values();
  if (shape_.projected) {
    const std::size_t wide = padded(dimensions);
    for (std::size_t column = 0; column < shape_.columns; ++column) {
      std::copy_n(&weights[column * dimensions], dimensions, &projection_[column * wide]);
    }
    multiply({inputs_, kRows, shape_.columns}, {projection_, shape_.columns, wide},
             {statistics_, kRows, wide, stride_});
  }
  const float gain = network.gain();
  const std::span<const float> offsets = network.offsets.values();
  const float reach = reach_of(shape_);
  for (std::size_t row = 0; row < kRows; ++row) {
    float* z = &statistics_[row * stride_];
    if (!shape_.projected) std::ranges::copy(input(row), z);
    z[width_ - 1] = 1;
    if (!shape_.gaussian()) continue;
    if (!shape_.projected) {
      for (std::size_t d = 0; d < dimensions; ++d) z[d] *= weights[d];
    }
    for (std::size_t d = 0; d < dimensions; ++d) {
      z[d] = std::min(std::max(gain * z[d] + offsets[d], -reach), reach);
    }
    if (!shape_.diagonal()) continue;
    for (std::size_t d = 0; d < dimensions; ++d) z[dimensions + d] = z[d] * z[d];
  }
}

void Pass::tabulate(const Network& network) {
  const std::size_t dimensions = shape_.dimensions;
  const float sharpness = network.sharpness();
  const float penalty_step = std::ldexp(sharpness, network.penalty_exponent);
  std::ranges::transform(network.variances.values(), precisions_.begin(),
                         [](float exponent) { return -std::numbers::ln2_v<float> * exponent; });
  exponentiate(precisions_);
  for (std::size_t m = 0; m < shape_.components; ++m) {
    const float* means = &network.means.values()[m * dimensions];
    float* factors = &factors_[m * stride_];
    const float slope = shape_.gaussian() ? 2 * sharpness : -sharpness;
    for (std::size_t d = 0; d < dimensions; ++d) factors[d] = slope * means[d];
    for (std::size_t d = 0; shape_.diagonal() && d < dimensions; ++d) {
      factors[d] *= precisions_[m * dimensions + d];
      factors[dimensions + d] = -sharpness * precisions_[m * dimensions + d];
    }
    float square = 0;
    for (std::size_t d = 0; shape_.gaussian() && d < dimensions; ++d) {
      square += factors[d] * means[d];
    }
    factors[width_ - 1] = -square / 2 - penalty_step * network.penalties.values()[m];
    for (std::size_t i = 0; i < width_; ++i) {
      factors_transposed_[i * padded_components_ + m] = factors[i];
    }
  }
}

void Pass::forward(const Network& network) {
  project(network);
  tabulate(network);
  multiply({statistics_, kRows, width_, stride_}, {factors_transposed_, width_, padded_components_},
           {scores_, kRows, padded_components_});
}

void Pass::add_slopes(std::size_t row, std::span<const std::uint32_t> components,
                      std::span<const float> slopes) {
  constexpr float kNegligible = 1e-3F;
  const std::span<const float> all = scores(row);
  for (std::size_t i = 0; i < components.size(); ++i) {
    const std::size_t m = components[i];
    // Slopes sum to 0, so any score may serve as the origin, and a near one rounds least.
    sharpness_slope_ += slopes[i] * (all[m] - all[components[0]]);
    if (std::abs(slopes[i]) < kNegligible) continue;
    add_multiple(&factor_slopes_[m * stride_], slopes[i], &statistics_[row * stride_], stride_);
    add_multiple(&statistic_slopes_[row * stride_], slopes[i], &factors_[m * stride_], stride_);
  }
}

void Pass::back_to_components(Network& network) {
  const std::size_t dimensions = shape_.dimensions;
  const float sharpness = network.sharpness();
  const float penalty_step = std::ldexp(sharpness, network.penalty_exponent);
  for (std::size_t m = 0; m < shape_.components; ++m) {
    const float* slopes = &factor_slopes_[m * stride_];
    const float total = slopes[width_ - 1];
    const float* means = &network.means.values()[m * dimensions];
    float* by_mean = &network.means.gradient()[m * dimensions];
    network.penalties.gradient()[m] -= penalty_step * total;
    if (!shape_.gaussian()) {
      for (std::size_t d = 0; d < dimensions; ++d) by_mean[d] -= sharpness * slopes[d];
    } else if (!shape_.diagonal()) {
      for (std::size_t d = 0; d < dimensions; ++d) {
        by_mean[d] += 2 * sharpness * (slopes[d] - total * means[d]);
      }
    } else {
      float* by_variance = &network.variances.gradient()[m * dimensions];
      for (std::size_t d = 0; d < dimensions; ++d) {
        const float precision = sharpness * precisions_[m * dimensions + d];
        const float gap = slopes[d] - total * means[d];
        const float square = slopes[dimensions + d] - means[d] * (slopes[d] + gap);
        by_mean[d] += 2 * precision * gap;
        by_variance[d] += std::numbers::ln2_v<float> * precision * square;
      }
    }
  }
}

void Pass::back_to_projection(Network& network) {
  const std::size_t dimensions = shape_.dimensions;
  const float gain = network.gain();
  const float reach = reach_of(shape_);
  const std::span<float> by_weight = network.projection.gradient();
  const std::span<float> by_offset = network.offsets.gradient();
  for (std::size_t row = 0; row < kRows; ++row) {
    float* by_z = &statistic_slopes_[row * stride_];
    const float* z = &statistics_[row * stride_];
    for (std::size_t d = 0; shape_.diagonal() && d < dimensions; ++d) {
      by_z[d] += 2 * z[d] * by_z[dimensions + d];
    }
    for (std::size_t d = 0; d < dimensions; ++d) {
      // A slope through the clamp would raise the gain without end.
      by_z[d] = std::abs(z[d]) < reach ? by_z[d] : 0;
      by_offset[d] += by_z[d];
    }
    if (shape_.projected) continue;
    const std::span<const float> u = input(row);
    for (std::size_t d = 0; d < dimensions; ++d) by_weight[d] += gain * by_z[d] * u[d];
  }
  if (shape_.projected) {
    const std::size_t wide = padded(dimensions);
    multiply(ConstMatrix{inputs_, kRows, shape_.columns}.transposed(),
             {statistic_slopes_, kRows, wide, stride_}, {projection_slopes_, shape_.columns, wide});
    for (std::size_t column = 0; column < shape_.columns; ++column) {
      for (std::size_t d = 0; d < dimensions; ++d) {
        by_weight[column * dimensions + d] += gain * projection_slopes_[column * wide + d];
      }
    }
  }
  const std::span<const float> weights = network.projection.values();
  float by_gain = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) by_gain += weights[i] * by_weight[i];
  network.log_gain.gradient()[0] += by_gain;
}

void Pass::backward(Network& network) {
  back_to_components(network);
  if (shape_.gaussian()) back_to_projection(network);
  network.log_sharpness.gradient()[0] += std::exchange(sharpness_slope_, 0);
  std::ranges::fill(factor_slopes_, 0.0F);
  std::ranges::fill(statistic_slopes_, 0.0F);
}

void for_each_row(const Network& network, const Encoding& encoding, const CodedRows& rows,
                  Between<std::size_t> range,
                  const std::function<void(std::size_t row, std::span<float> scores)>& visit) {
  Pass pass(network.shape);
  std::vector<float> scores(network.shape.components);
  for (std::size_t first = range.low; first < range.high; first += Pass::kRows) {
    const std::size_t count = std::min(Pass::kRows, range.high - first);
    for (std::size_t i = 0; i < count; ++i) {
      network.read(encoding, rows.row(first + i), pass.input(i));
    }
    pass.forward(network);
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(pass.scores(i).begin(), scores.size(), scores.begin());
      visit(first + i, scores);
    }
  }
}

void class_posteriors(const Network& network, std::span<const float> posteriors,
                      std::span<float> classes) {
  std::ranges::fill(classes, 0.0F);
  for (std::size_t m = 0; m < posteriors.size(); ++m) {
    if (network.shape.owned) {
      classes[network.owners[m]] += posteriors[m];
    } else if (posteriors[m] > 0) {
      const float* votes = &network.votes.values()[m * classes.size()];
      for (std::size_t k = 0; k < classes.size(); ++k) {
        classes[k] += posteriors[m] * (votes[k] + Pass::kLeastVote);
      }
    }
  }
  float total = 0;
  for (const float mass : classes) total += mass;
  for (float& mass : classes) mass /= total;
}

}  // namespace bitbudget::mixture
