#include "layer_kernel.hpp"

#include <algorithm>
#include <bit>
#include <bitbudget/powers.hpp>
#include <bitbudget/quantize.hpp>
#include <cmath>
#include <numbers>

namespace bitbudget::mixture {
namespace {

constexpr int kFactorBits = 8;
constexpr int kOffsetBits = 10;
constexpr int kProbabilityBits = LayerKernel::kProbabilityBits;
constexpr std::int64_t kOne = 1 << kProbabilityBits;
constexpr std::int64_t kAboveAnyCost = std::int64_t{1} << 30;

int bit_width(std::size_t value) { return static_cast<int>(std::bit_width(value)); }

/// Whether the nearest component is not enough.
bool is_soft(bool owned, Duty duty) { return !owned || duty != Duty::label; }

}  // namespace

std::vector<TableSize> layer_tables(const BasicShape<double, double>& shape, Duty duty) {
  const double means = shape.components * shape.dimensions;
  std::vector<TableSize> tables{{means, shape.mean_bits}};
  if (shape.gaussian()) {
    tables.push_back(
        {shape.columns * (shape.projected ? shape.dimensions : 1), shape.projection_bits});
    tables.push_back({shape.dimensions, kOffsetBits});
    tables.push_back({1, kFactorBits});
  }
  if (shape.diagonal()) tables.push_back({means, shape.variance_bits});
  if (shape.weight_bits > 0) tables.push_back({shape.components, shape.weight_bits});
  if (is_soft(shape.owned, duty)) tables.push_back({1, kFactorBits});
  if (duty == Duty::posteriors) return tables;
  tables.push_back(shape.owned ? TableSize{shape.components, 1}
                               : TableSize{shape.components * shape.classes, shape.vote_bits});
  return tables;
}

LayerKernel::LayerKernel(Builder& builder, const Network& network, const Encoding& encoding,
                         const FeatureReader& read, Duty duty)
    : builder_(builder),
      network_(network),
      shape_(network.shape),
      encoding_(encoding),
      duty_(duty),
      components_(static_cast<std::int64_t>(shape_.components)),
      dimensions_(static_cast<std::int64_t>(shape_.dimensions)),
      // As fine as keeps a sum of squared gaps below 2^29.
      fraction_bits_(shape_.gaussian()
                         ? std::min(9, (27 - bit_width(shape_.dimensions)) / 2) - shape_.mean_bits
                         : 2),
      order_(network.order()) {
  const auto distance = shape_.gaussian() ? gaussian_costs(read) : discrete_costs(read);
  std::optional<TableRef> penalties;
  if (shape_.weight_bits > 0) {
    penalties = table("penalties", "Each component's -log weight", network.penalties);
  }
  const int penalty_shift =
      std::min(network.penalty_exponent + 2 * fraction_bits_, 29 - shape_.weight_bits);
  const auto cost_of = [&](Value m) {
    const Value cost = distance(m);
    return penalties ? cost + scaled((*penalties)[m], penalty_shift) : cost;
  };

  const Variable least = builder.variable(kAboveAnyCost);
  if (is_soft(shape_.owned, duty)) {
    gaps_ = builder.scratch(components_);
    builder.repeat(components_, [&](Value m) {
      const Value cost = cost_of(m);
      gaps_.set(m, cost);
      least.set(min(least.get(), cost));
    });
    normalize(least.get());
    return;
  }
  const TableRef starts = class_starts();
  const Variable owner = builder.variable(0);
  const Variable label = builder.variable(0);
  builder.repeat(components_, [&](Value m) {
    const Value cost = cost_of(m);
    owner.set(owner.get() + starts[m]);
    label.set(select(cost < least.get(), owner.get(), label.get()));
    least.set(min(least.get(), cost));
  });
  nearest_label_ = label.get();
}

TableRef LayerKernel::table(std::string name, std::string meaning, const Weights& group) const {
  const std::vector<std::int64_t> codes = group.codes();
  const std::size_t width = codes.size() / order_.size();
  std::vector<std::int64_t> ordered(codes.size());
  for (std::size_t i = 0; i < order_.size(); ++i) {
    std::copy_n(&codes[order_[i] * width], width, &ordered[i * width]);
  }
  return builder_.table(std::move(name), std::move(meaning), std::move(ordered),
                        group.levels().bits);
}

TableRef LayerKernel::class_starts() const {
  std::vector<std::int64_t> starts(order_.size());
  for (std::size_t i = 1; i < order_.size(); ++i) {
    starts[i] = network_.owners[order_[i]] - network_.owners[order_[i - 1]];
  }
  return builder_.table("class_starts", "1 where the next class's components begin", starts, 1);
}

/// z, counted from the means' lowest level.
Scratch LayerKernel::project(const FeatureReader& read) const {
  const Levels levels = network_.projection.levels();
  const std::span<const float> weights = network_.projection.values();
  // Doubled, centred levels are whole numbers.
  const int doubling = shape_.projected ? 1 : 0;
  const auto lowest = static_cast<std::int64_t>(std::ldexp(levels.lowest, doubling));
  const std::size_t terms = shape_.projected ? encoding_.features() : 1;
  const int sum_bits = bit_width(terms * encoding_.top) + levels.bits;
  const int dropped = std::max(0, sum_bits + kFactorBits - 30);
  const Factor gain(
      std::ldexp(network_.gain() * network_.unit, fraction_bits_ + dropped - doubling),
      kFactorBits);

  std::vector<double> offsets(shape_.dimensions);
  for (std::size_t d = 0; d < offsets.size(); ++d) {
    offsets[d] =
        std::ldexp(network_.offsets.values()[d] - network_.means.levels().lowest, fraction_bits_);
  }
  const double per_weight = std::ldexp(gain.mantissa, gain.exponent - dropped + doubling);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t column = shape_.projected ? i / shape_.dimensions : i;
    offsets[i % shape_.dimensions] -= per_weight * weights[i] * network_.centres[column];
  }
  const FixedFormat format = FixedFormat::holding(offsets, kOffsetBits);

  const TableRef weight = builder_.table(
      "projection",
      shape_.projected ? "Each column's part in each dimension" : "Each column's scale",
      network_.projection.codes(), levels.bits);
  const TableRef offset =
      builder_.table("offsets", "Of the dimensions", format.codes(offsets), kOffsetBits);
  const Value mantissa = builder_.number("gain", "Of the dimensions", gain.mantissa, kFactorBits);
  const Scratch z = builder_.scratch(dimensions_);
  builder_.repeat(static_cast<std::int64_t>(encoding_.features()), [&](Value feature) {
    const Placed placed = read(feature);
    if (!shape_.projected) return z.set(placed.column, weight[placed.column] * placed.value);
    builder_.repeat(dimensions_, [&](Value d) {
      z.set(d, z[d] + ((weight[placed.column * dimensions_ + d] << 1) + lowest) * placed.value);
    });
  });
  const std::int64_t span = std::int64_t{1} << (shape_.mean_bits + fraction_bits_);
  builder_.repeat(dimensions_, [&](Value d) {
    const Value product = scaled((z[d] >> dropped) * mantissa, gain.exponent);
    z.set(d, clamp(product + scaled(offset[d], -format.fraction_bits), -span, 2 * span));
  });
  return z;
}

std::function<Value(Value)> LayerKernel::gaussian_costs(const FeatureReader& read) const {
  const Scratch z = project(read);
  const TableRef means = table("means", "Component by component", network_.means);
  std::optional<TableRef> variances;
  if (shape_.diagonal()) variances = table("variances", "As powers of two", network_.variances);
  return [=, this](Value m) {
    const Variable sum = builder_.variable(0);
    builder_.repeat(dimensions_, [&](Value d) {
      const Value entry = m * dimensions_ + d;
      const Value gap = z[d] - (means[entry] << fraction_bits_);
      sum.set(sum.get() + (gap * gap >> (variances ? (*variances)[entry] : 0)));
    });
    return sum.get();
  };
}

std::function<Value(Value)> LayerKernel::discrete_costs(const FeatureReader& read) const {
  const TableRef costs =
      table("costs", "Each component's -log odds of each column", network_.means);
  const auto features = static_cast<std::int64_t>(encoding_.features());
  const bool binary = shape_.family == em::Family::bernoulli;
  const Scratch seen = builder_.scratch(features);
  builder_.repeat(features, [&](Value feature) {
    const Placed placed = read(feature);
    seen.set(feature, binary ? placed.value : placed.column);
  });
  return [=, this](Value m) {
    const Variable sum = builder_.variable(0);
    builder_.repeat(features, [&](Value feature) {
      const Value first = m * dimensions_;
      sum.set(sum.get() +
              (binary ? costs[first + feature] * seen[feature] : costs[first + seen[feature]]));
    });
    return sum.get() << 2 * fraction_bits_;
  };
}

void LayerKernel::normalize(Value least_cost) {
  const double rate =
      std::ldexp(network_.sharpness() * std::numbers::log2e, kLogBits - 2 * fraction_bits_);
  const Factor factor(std::clamp(rate, 0x1p-24, 0x1p20), kFactorBits);
  const Value mantissa =
      builder_.number("sharpness", "Of the posteriors", factor.mantissa, kFactorBits);
  const int dropped = std::max(0, -factor.exponent - kFactorBits);
  const std::int64_t widest = 1 << (29 - kFactorBits - std::max(0, factor.exponent));
  const Variable total = builder_.variable(0);
  builder_.repeat(components_, [&](Value m) {
    const Value excess = clamp((gaps_[m] - least_cost) >> dropped, 0, widest);
    const Value gap = scaled(excess * mantissa, factor.exponent + dropped);
    gaps_.set(m, gap);
    total.set(total.get() + power_of_half(gap));
  });
  total_ = max(total.get(), kOne);
}

Value LayerKernel::posterior(Value component) const {
  return min(((power_of_half(gaps_[component]) << kProbabilityBits) + (total_ >> 1)) / total_,
             kOne);
}

std::function<Value(Value)> LayerKernel::surprisals() const {
  // Finds ld(total) bit by bit: the largest exponent with total * 2^-exponent >= 1.
  const int spare = bit_width(shape_.components);
  const Variable exponent = builder_.variable(0);
  builder_.repeat(kLogBits + 4, [&](Value step) {
    const Value trial = exponent.get() + ((Value(1) << (kLogBits + 3)) >> step);
    const Value whole = min(total_ >> min(trial >> kLogBits, spare), 2 * kOne - 1) >> 1;
    const Value rest = whole * power_of_half(trial & ((1 << kLogBits) - 1));
    exponent.set(select(rest < kOne * kOne / 2, exponent.get(), trial));
  });
  return [gaps = gaps_, shared = exponent.get()](Value m) { return gaps[m] + shared; };
}

/// The sums of (9), in steps of 2^-(kProbabilityBits + vote_bits).
Scratch LayerKernel::class_masses() const {
  const auto classes = static_cast<std::int64_t>(shape_.classes);
  const Scratch masses = builder_.scratch(classes);
  const auto add = [&](Value label, Value mass) {
    masses.set(label, min(masses[label] + mass, kOne << shape_.vote_bits));
  };
  if (shape_.owned) {
    const TableRef starts = class_starts();
    const Variable owner = builder_.variable(0);
    builder_.repeat(components_, [&](Value m) {
      owner.set(owner.get() + starts[m]);
      add(owner.get(), posterior(m));
    });
    return masses;
  }
  const TableRef votes = table("votes", "p(class | component)", network_.votes);
  builder_.repeat(components_, [&](Value m) {
    const Value share = posterior(m);
    builder_.repeat(classes, [&](Value k) { add(k, share * votes[m * classes + k]); });
  });
  return masses;
}

Decision LayerKernel::decide() const {
  if (!is_soft(shape_.owned, duty_)) return {nearest_label_};
  const auto classes = static_cast<std::int64_t>(shape_.classes);
  const Scratch masses = class_masses();
  const Variable most = builder_.variable(0);
  const Variable label = builder_.variable(0);
  builder_.repeat(classes, [&](Value k) {
    label.set(select(masses[k] > most.get(), k, label.get()));
    most.set(max(most.get(), masses[k]));
  });
  if (duty_ == Duty::label) return {label.get()};

  const Variable total = builder_.variable(0);
  const auto mass = [&](Value k) { return masses[k] >> shape_.vote_bits; };
  builder_.repeat(classes, [&](Value k) { total.set(total.get() + mass(k)); });
  const Scratch probabilities = builder_.scratch(classes);
  builder_.repeat(classes, [&](Value k) {
    const Value sum = total.get();
    const Value share = ((mass(k) << kProbabilityBits) + (sum >> 1)) / max(sum, 1);
    probabilities.set(k, select(sum, min(share, kOne), kOne / classes));
  });
  return {label.get(), probabilities};
}

}  // namespace bitbudget::mixture
