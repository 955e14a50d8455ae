#include "regression.hpp"

#include <algorithm>
#include <array>
#include <bitbudget/dense_fit.hpp>
#include <bitbudget/grid.hpp>
#include <bitbudget/memo.hpp>
#include <bitbudget/quantize.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "em/mixture.hpp"

namespace bitbudget::mixture {
namespace {

constexpr int kInputBits = 24;
constexpr int kScaleBits = 6;
constexpr int kUnitBits = 30;
/// exp(-d) is taken as (1 - d / 256)^256, in the fit as in the kernel.
constexpr int kSquarings = 8;
/// EM's components barely overlap. Wider ones blend better, but need larger weights.
constexpr std::array kWidenings{2.5, 4.5, 8.0, 14.0};

/// Components as they are stored, over inputs scaled to [0, 1).
struct Components {
  int mean_bits = 0;
  std::vector<std::int64_t> means;  // Component by component.
  std::vector<FixedFormat> scale_formats;
  std::vector<std::int64_t> scales;  // Per axis: 1 / sqrt(512 variance).

  Components(const em::Mixture& mixture, int bits, double widening) : mean_bits(bits) {
    means = FixedFormat{bits, bits, false}.codes(mixture.means);
    for (std::size_t axis = 0; axis < mixture.columns; ++axis) {
      const double scale =
          1 / (widening *
               std::sqrt(std::ldexp(std::max(mixture.variances[axis], 1e-8), kSquarings + 1)));
      scale_formats.push_back(FixedFormat::holding(std::span(&scale, 1), kScaleBits));
      scales.push_back(scale_formats.back().code(scale));
    }
  }

  [[nodiscard]] std::size_t size() const { return means.size() / scales.size(); }

  [[nodiscard]] std::vector<double> basis(const Columns& inputs, bool posteriors) const {
    std::vector<double> values(row_count(inputs) * size(), 1);
    for (std::size_t axis = 0; axis < scales.size(); ++axis) {
      const double scale = scale_formats[axis].value(scales[axis]);
      const double step = std::ldexp(1.0, -mean_bits);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double mean = step * static_cast<double>(means[i % size() * scales.size() + axis]);
        const double z = (inputs[axis][i / size()] - mean) * scale;
        values[i] -= z * z;
      }
    }
    for (double& value : values) {
      value = value > 0.85 ? value : 0;  // Less would square to nothing that the kernel can hold.
      for (int i = 0; i < kSquarings; ++i) value *= value;
    }
    for (std::size_t first = 0; posteriors && first < values.size(); first += size()) {
      const auto row = std::span(values).subspan(first, size());
      const double sum = std::reduce(row.begin(), row.end(), 1e-9);
      for (double& value : row) value /= sum;
    }
    return values;
  }
};

struct Weights {
  FixedFormat format;
  std::vector<std::int64_t> codes;
  double error = std::numeric_limits<double>::infinity();
};

/// A stronger ridge fits less well, but its smaller weights get finer steps.
Weights round_weights(const DenseFit& fit, int bits) {
  Weights best;
  for (const double ridge : {1e-11, 1e-9, 1e-7, 1e-5, 1e-3}) {
    std::vector<double> values = fit.solution(ridge);
    FixedFormat format;
    for (int pass = 0; pass < 2; ++pass) {  // Making up for roundings may outgrow the first format.
      const FixedFormat holding = FixedFormat::holding(values, bits);
      if (pass > 0 && holding.fraction_bits >= format.fraction_bits &&
          holding.is_signed == format.is_signed)
        break;
      format = holding;
      values = fit.rounded(std::vector(fit.size(), format.value(1)), ridge);
    }
    Weights weights{format, format.codes(values)};
    std::ranges::transform(weights.codes, values.begin(),
                           [&](auto code) { return format.value(code); });
    weights.error = fit.worst_error(values);
    if (weights.error < best.error) best = std::move(weights);
  }
  return best;
}

class Regression final : public Approximator {
 public:
  explicit Regression(const Problem& problem) : problem_(problem) {
    for (const Axis& axis : problem.axes()) grids_.emplace_back(axis, 1);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {Parameter::choice("outputs", {"density", "posterior"}),
            Parameter::count("components", {1, 256}, 4.0 * static_cast<double>(grids_.size())),
            Parameter::width("mean_bits", {1, 16}, 8),
            Parameter::width("weight_bits", {2, 22}, 16)};
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    std::vector<TableSize> list(grids_.size(), {1, kScaleBits});
    list.push_back({point[kComponents] * static_cast<double>(grids_.size()), point[kMeanBits]});
    list.insert(list.end(), problem_.channels().size(), {point[kComponents], point[kWeightBits]});
    return list;
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    const auto count = static_cast<std::size_t>(point[kComponents]);
    const bool posteriors = point[kPosteriors] == 1;
    const Sample& sample = problem_.sample(8 * count * std::min<std::size_t>(grids_.size(), 2));
    Columns positions = sample.codes;
    for (std::size_t axis = 0; axis < grids_.size(); ++axis) {
      for (double& value : positions[axis]) value = grids_[axis].position(value);
    }
    const em::Mixture& mixture =
        mixtures_.get(count, [&] { return fit_mixture(positions, count); });

    std::optional<Components> best;
    std::vector<Weights> best_weights;
    const auto worst = [](const std::vector<Weights>& all) {
      return std::ranges::max(all, {}, &Weights::error).error;
    };
    for (const double widening : kWidenings) {
      const Components components(mixture, static_cast<int>(point[kMeanBits]), widening);
      const std::vector<double> basis = components.basis(positions, posteriors);
      std::vector<Weights> weights;
      weights.reserve(sample.wanted.size());
      for (std::size_t port = 0; port < sample.wanted.size(); ++port) {
        weights.push_back(
            round_weights(DenseFit(basis, sample.wanted[port], sample.allowance[port], 3),
                          static_cast<int>(point[kWeightBits])));
      }
      if (best && worst(weights) >= worst(best_weights)) break;
      best = components;
      best_weights = std::move(weights);
    }
    Approximation result{write(*best, best_weights, posteriors, builder, inputs)};
    result.work =
        static_cast<double>(sample.size() * count * (300 + 12 * count) * best_weights.size());
    return result;
  }

 private:
  enum : std::size_t { kPosteriors, kComponents, kMeanBits, kWeightBits };

  /// A curve's sample is denser where it bends, so that is where EM puts more components.
  [[nodiscard]] em::Mixture fit_mixture(const Columns& positions, std::size_t count) const {
    std::vector<float> values;
    for (std::size_t row = 0; row < row_count(positions); ++row) {
      for (const auto& column : positions) values.push_back(static_cast<float>(column[row]));
    }
    return em::fit({values, positions.size()}, {.family = em::Family::tied_gaussian,
                                                .components = count,
                                                .floor = 1e-6,
                                                .seed = problem_.seed(),
                                                .max_steps = 20})
        .mixture;
  }

  [[nodiscard]] std::vector<Fixed> write(const Components& components,
                                         std::span<const Weights> weights, bool posteriors,
                                         Builder& builder, std::span<const Value> inputs) const {
    constexpr std::int64_t kOne = std::int64_t{1} << kUnitBits;
    const auto axes = static_cast<std::int64_t>(grids_.size());
    const TableRef means =
        builder.table("means", "Each component's centre", components.means, components.mean_bits);
    std::vector<Value> positions;
    std::vector<Value> scales;
    for (std::size_t axis = 0; axis < grids_.size(); ++axis) {
      const Grid::Place place = grids_[axis].locate(inputs[axis], kInputBits);
      positions.push_back(scaled(place.fraction, kInputBits - place.fraction_bits));
      const std::string& name = problem_.axes()[axis].name;
      scales.push_back(builder.number(name + "_scale", "The components' narrowness along " + name,
                                      components.scales[axis], kScaleBits));
    }
    std::vector<TableRef> tables;
    std::vector<Variable> sums;
    for (std::size_t port = 0; port < weights.size(); ++port) {
      const std::string& name = problem_.channels()[port].port.name;
      tables.push_back(builder.table(name + "_weights", "Each component's weight in " + name,
                                     weights[port].codes, weights[port].format.bits));
      sums.push_back(builder.variable(0));
    }
    const Variable total = builder.variable(1);
    builder.repeat(static_cast<std::int64_t>(components.size()), [&](Value m) {
      Value rest = kOne;
      for (std::int64_t axis = 0; axis < axes; ++axis) {
        const Value offset =
            positions[axis] - (means[m * axes + axis] << (kInputBits - components.mean_bits));
        const Value z =
            min(abs(scaled(offset * scales[axis],
                           kUnitBits - kInputBits - components.scale_formats[axis].fraction_bits)),
                kOne);
        rest = max(rest - ((z * z) >> kUnitBits), 0);
      }
      const Variable density = builder.variable(rest);
      builder.repeat(kSquarings,
                     [&](Value) { density.set((density.get() * density.get()) >> kUnitBits); });
      total.set(total.get() + density.get());
      for (std::size_t port = 0; port < sums.size(); ++port)
        sums[port].set(sums[port].get() + tables[port][m] * density.get());
    });
    std::vector<Fixed> outputs;
    for (std::size_t port = 0; port < sums.size(); ++port) {
      const int fraction_bits = weights[port].format.fraction_bits;
      const int guard = 24 - weights[port].format.bits;
      outputs.push_back(
          posteriors ? Fixed{(sums[port].get() << guard) / total.get(), fraction_bits + guard}
                     : Fixed{sums[port].get(), fraction_bits + kUnitBits});
    }
    return outputs;
  }

  const Problem& problem_;
  std::vector<Grid> grids_;
  Memo<std::size_t, em::Mixture> mixtures_;
};

}  // namespace

std::unique_ptr<Approximator> make_regression(const Problem& problem) {
  return std::make_unique<Regression>(problem);
}

}  // namespace bitbudget::mixture
