// From rows to a network: the projection, EM, and the levels that suit its result.

#include <algorithm>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numeric>

#include "network.hpp"
#include "projection.hpp"

namespace bitbudget::mixture {
namespace {

constexpr double kVarianceFloor = 0.02;
constexpr double kProbabilityFloor = 0.05;

template <class Number>
float root_mean_square(const std::vector<Number>& values) {
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  return squares > 1e-20 ? static_cast<float>(std::sqrt(squares / values.size())) : 1.0F;
}

std::vector<float> times(std::vector<float> values, float factor) {
  for (float& value : values) value *= factor;
  return values;
}

/// The logarithm of a scale, which training may move by up to half of 2^bits - 1 either way.
Weights log_scale(float scale, int bits) {
  return {{std::log(scale)}, {bits, std::log(scale) + Levels::centred(bits).lowest}};
}

/// Subtracts each column's mean, and returns those.
std::vector<float> centre(std::vector<float>& values, std::size_t columns) {
  std::vector<double> sums(columns);
  for (std::size_t i = 0; i < values.size(); i += columns) {
    for (std::size_t j = 0; j < columns; ++j) sums[j] += values[i + j];
  }
  const std::size_t rows = values.size() / columns;
  std::vector<float> means = times({sums.begin(), sums.end()}, 1.0F / static_cast<float>(rows));
  for (std::size_t i = 0; i < values.size(); i += columns) {
    for (std::size_t j = 0; j < columns; ++j) values[i + j] -= means[j];
  }
  return means;
}

/// Sets the projection, the means and the variances. Returns the nats per unit of cost, and adds
/// each component's normalizer to `nats`.
float adopt_gaussians(Network& network, const em::Mixture& mixture, std::vector<float> projection,
                      std::vector<double>& nats) {
  const Shape& shape = network.shape;
  const std::size_t dimensions = shape.dimensions;
  // The projection takes over what the components' variances have in common.
  std::vector<double> common(dimensions);
  const std::vector<double> weights = mixture.weights();
  for (std::size_t i = 0; i < mixture.variances.size(); ++i) {
    common[i % dimensions] += weights[i / dimensions] * mixture.variances[i];
  }
  const double ridge = 0.1 * std::reduce(common.begin(), common.end()) / dimensions + 1e-9;
  for (double& variance : common) variance += ridge;
  const auto whiten = [&](std::vector<float>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] /= static_cast<float>(std::sqrt(common[i % dimensions]));
    }
  };
  std::vector<float> means(mixture.means.begin(), mixture.means.end());
  whiten(means);
  whiten(projection);
  const std::vector<float> middle = centre(means, dimensions);
  const float step = Levels::step_for(std::max(root_mean_square(means), 0.5F), shape.mean_bits);
  network.means = {times(means, 1 / step), Levels::centred(shape.mean_bits)};
  network.offsets = Weights(times(middle, -1 / step));

  const int bits = shape.projection_bits;
  const Levels levels = shape.projected ? Levels::centred(bits) : Levels{bits, 0};
  const float weight_step = shape.projected ? Levels::step_for(root_mean_square(projection), bits)
                                            : std::ranges::max(projection) / levels.width();
  network.projection = {times(projection, 1 / weight_step), levels};
  network.log_gain = log_scale(weight_step / step, 3);
  if (!shape.diagonal()) return step * step / 2;

  const Levels exponents{shape.variance_bits, 0};
  const float typical = exponents.width() / 2;
  std::vector<float> variances;
  for (std::size_t i = 0; i < mixture.variances.size(); ++i) {
    const double ratio = (mixture.variances[i] + ridge) / common[i % dimensions];
    variances.push_back(std::round(static_cast<float>(std::log2(ratio)) + typical));
    nats[i / dimensions] += std::clamp(variances[i], 0.0F, exponents.width()) * std::log(2.0) / 2;
  }
  network.variances = {variances, exponents};
  return step * step / 2 * std::exp2(typical);
}

/// The same for a discrete family, whose `means` are the costs of its columns.
float adopt_discrete(Network& network, const em::Mixture& mixture, std::vector<double>& nats) {
  const Shape& shape = network.shape;
  std::vector<float> costs;
  for (std::size_t i = 0; i < mixture.means.size(); ++i) {
    const double absent = shape.family == em::Family::bernoulli ? 1 - mixture.means[i] : 1;
    costs.push_back(static_cast<float>(std::log(absent / mixture.means[i])));
    nats[i / shape.dimensions] -= std::log(absent);
  }
  centre(costs, shape.dimensions);
  const float step = Levels::step_for(root_mean_square(costs), shape.mean_bits);
  network.means = {times(costs, 1 / step), Levels::centred(shape.mean_bits)};
  network.log_gain = Weights({0.0F});
  return step;
}

void adopt_penalties(Network& network, const std::vector<double>& nats, float sharpness) {
  const Levels levels{network.shape.weight_bits, 0};
  const auto [least, most] = std::ranges::minmax(nats);
  const double span = std::max(most - least, 4.0) / sharpness;
  network.penalty_exponent =
      static_cast<int>(std::ceil(std::log2(span / std::max(levels.width(), 1.0F))));
  const double step = std::ldexp(sharpness, network.penalty_exponent);
  std::vector<float> penalties;
  penalties.reserve(nats.size());
  for (const double one : nats) {
    penalties.push_back(static_cast<float>((one - (least + most) / 2) / step) + levels.width() / 2);
  }
  network.penalties = {penalties, levels};
}

void adopt_classes(Network& network, const em::Mixture& mixture,
                   const std::vector<double>& first_joint) {
  const Shape& shape = network.shape;
  if (shape.owned) {
    network.owners.resize(shape.components);
    for (std::size_t i = 0; i < first_joint.size(); ++i) {
      if (first_joint[i] == 0) continue;
      network.owners[i % shape.components] = static_cast<std::int32_t>(i / shape.components);
    }
    return;
  }
  const std::vector<double> shares = mixture.class_given_component();
  const Levels levels{shape.vote_bits, 0};
  const auto largest = static_cast<float>(std::ranges::max(shares));
  network.votes = {times({shares.begin(), shares.end()}, levels.width() / largest), levels};
}

}  // namespace

Network fit_by_em(const Shape& shape, const Lesson& lesson, double& work) {
  constexpr double kLeastSteps = 6;
  constexpr double kMostSteps = 40;
  const Encoding& encoding = lesson.encoding;
  const auto row_work = static_cast<double>(shape.components * (shape.dimensions + 24) +
                                            shape.columns * (shape.projected ? 32 : 4)) /
                        2;
  const double affordable =
      std::min(lesson.effort / row_work / kLeastSteps, 0x1p24 / shape.columns);
  const std::vector<std::size_t> sample = lesson.sample(
      shape.classes, std::max(static_cast<std::size_t>(affordable), 2 * shape.components));
  const double step_work = row_work * static_cast<double>(sample.size());
  const auto steps = static_cast<int>(std::clamp(lesson.effort / step_work, 2.0, kMostSteps));
  work += steps * step_work;

  const std::size_t width = shape.gaussian() ? shape.columns : encoding.features();
  std::vector<float> values(sample.size() * width);
  std::vector<em::Label> labels;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::span<float> row = std::span(values).subspan(i * width, width);
    if (shape.gaussian()) {
      encoding.expand(lesson.rows.row(sample[i]), row);
    } else {
      std::ranges::copy(lesson.rows.row(sample[i]), row.begin());
    }
    labels.push_back(lesson.rows.labels[sample[i]]);
  }

  Network network{shape};
  em::Options options{.family = shape.family,
                      .components = shape.components,
                      .classes = shape.classes,
                      .owned = shape.owned,
                      .floor = shape.gaussian() ? kVarianceFloor : kProbabilityFloor,
                      .seed = lesson.seed};
  std::vector<float> projection(shape.columns, 1);
  if (shape.gaussian()) {
    network.centres = centre(values, width);
    network.unit = 1 / root_mean_square(values);
    values = times(std::move(values), network.unit);
  }
  if (shape.projected) {
    Random random(lesson.seed);
    projection =
        initial_projection({values, width, labels}, shape.classes, shape.dimensions, random);
    std::vector<float> projected(sample.size() * shape.dimensions);
    multiply({values, sample.size(), width}, {projection, width, shape.dimensions},
             {projected, sample.size(), shape.dimensions});
    values = std::move(projected);
  }
  for (std::size_t i = 0; shape.family == em::Family::categorical && i < width; ++i) {
    options.levels.push_back(encoding.levels(i));
  }

  const em::Rows rows{values, values.size() / sample.size(), labels};
  em::Mixture mixture = em::initial_mixture(rows, options);
  // It tells the owner even of a component that EM leaves without weight.
  const std::vector<double> first_joint = mixture.joint;
  for (int i = 0; i < steps; ++i) em::step(mixture, rows);

  std::vector<double> nats = mixture.weights();
  for (double& weight : nats) weight = -std::log(weight + 0.5 / sample.size());
  const float sharpness = shape.gaussian() ? adopt_gaussians(network, mixture, projection, nats)
                                           : adopt_discrete(network, mixture, nats);
  network.log_sharpness = log_scale(sharpness, 4);
  adopt_penalties(network, nats, sharpness);
  adopt_classes(network, mixture, first_joint);
  return network;
}

}  // namespace bitbudget::mixture
