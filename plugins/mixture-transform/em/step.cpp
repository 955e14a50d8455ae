#include <algorithm>
#include <bitbudget/parallel.hpp>
#include <cmath>
#include <numeric>

#include "scorer.hpp"

namespace bitbudget::em {
namespace {

/// A component with a smaller share of one row has lost them all.
constexpr double least_count = 1e-10;

/// Moments are summed in floats over this many blocks, and beyond that in doubles.
constexpr std::size_t blocks_in_floats = 4;

void add_to(double* sums, std::span<const double> terms) {
  for (std::size_t at = 0; at < terms.size(); ++at) sums[at] += terms[at];
}

BITBUDGET_VECTOR_CLONES void add_floats(double* sums, std::span<const float> terms) {
  for (std::size_t at = 0; at < terms.size(); ++at) sums[at] += terms[at];
}

/// Sums over rows, weighted by f(m|x).
struct Statistics {
  double log_likelihood = 0;
  std::vector<double> counts;   // classes x components
  std::vector<double> moments;  // components x features
  std::vector<double> squares;  // Tied Gaussians: each column's z^2, unweighted.

  void add(const Statistics& other) {
    log_likelihood += other.log_likelihood;
    add_to(counts.data(), other.counts);
    add_to(moments.data(), other.moments);
    add_to(squares.data(), other.squares);
  }
};

Statistics expect_part(const Mixture& mixture, const Rows& rows, const Scorer& scorer,
                       std::size_t part, std::size_t parts) {
  const std::size_t components = mixture.components;
  const std::size_t size = scorer.features().size();
  Statistics sums{
      .counts = std::vector<double>(mixture.joint.size()),
      .moments = std::vector<double>(components * size),
      .squares = std::vector<double>(mixture.family == Family::tied_gaussian ? size : 0)};
  std::vector<float> moments(components * size);
  const auto flush = [&] {
    add_floats(sums.moments.data(), moments);
    std::ranges::fill(moments, 0.0F);
  };
  std::size_t blocks = 0;
  scorer.score_part(part, parts, [&](const Block& block) {
    for (std::size_t row = 0; row < block.features.rows; ++row) {
      const std::span<float> shares = block.scores.subspan(row * components, components);
      sums.log_likelihood += softmax(shares);
      add_floats(&sums.counts[class_of(rows, block.first + row) * components], shares);
      const float* z = &block.features(row, 0);
      for (std::size_t column = 0; column < sums.squares.size(); ++column) {
        sums.squares[column] += double{z[column]} * z[column];
      }
    }
    const ConstMatrix shares{block.scores, block.features.rows, components};
    multiply_add_sparse(shares.transposed(), block.features, {moments, components, size});
    if (++blocks % blocks_in_floats == 0) flush();
  });
  if (blocks % blocks_in_floats != 0) flush();
  return sums;
}

/// The parts depend on the sizes alone and are added in order, so threads change no bit.
Statistics expect(const Mixture& mixture, const Rows& rows, const Scorer& scorer) {
  constexpr std::size_t sums_in_all_parts = std::size_t{1} << 20;
  const std::size_t sums = mixture.components * scorer.features().size() + mixture.joint.size();
  const std::size_t wanted = 4 * std::clamp<std::size_t>(sums_in_all_parts / sums / 4, 1, 8);
  std::vector<Statistics> parts(std::min(wanted, scorer.blocks()));
  parallel_for(parts.size(), [&](std::size_t part) {
    parts[part] = expect_part(mixture, rows, scorer, part, parts.size());
  });
  for (std::size_t part = 1; part < parts.size(); ++part) parts[0].add(parts[part]);
  return std::move(parts[0]);
}

/// The likeliest probabilities for `counts` of those that are all at least `floor`. Merely raising
/// the small ones and normalizing again could lower the likelihood.
void set_floored(std::span<const double> counts, double floor, std::span<double> probabilities) {
  double divisor = std::reduce(counts.begin(), counts.end());
  if (divisor < least_count) return;
  for (std::size_t round = 0; round < counts.size(); ++round) {
    double free_count = 0;
    double free_probability = 1;
    for (const double count : counts) {
      if (count > floor * divisor) {
        free_count += count;
      } else {
        free_probability -= floor;
      }
    }
    if (free_count <= divisor * free_probability || free_probability <= 0) break;
    divisor = free_count / free_probability;
  }
  for (std::size_t level = 0; level < counts.size(); ++level) {
    probabilities[level] = std::max(counts[level] / divisor, floor);
  }
}

void maximize_component(Mixture& mixture, std::size_t component, const Features& features,
                        std::span<const double> moments, double count) {
  const std::size_t width = mixture.width();
  const std::span<double> means = std::span(mixture.means).subspan(component * width, width);
  std::size_t first_level = 0;
  for (std::size_t column = 0; column < mixture.columns; ++column) {
    const double floor = mixture.floors[column];
    const double mean = moments[column] / count;
    if (mixture.family == Family::categorical) {
      const std::size_t levels = mixture.levels[column];
      set_floored(moments.subspan(first_level, levels), floor, means.subspan(first_level, levels));
      first_level += levels;
    } else if (mixture.family == Family::bernoulli) {
      means[column] = std::clamp(mean, floor, 1 - floor);
    } else {
      const double scale = features.scale(column);
      means[column] = features.centre(column) + scale * mean;
      if (mixture.family == Family::tied_gaussian) continue;
      const double variance = moments[width + column] / count - mean * mean;
      mixture.variances[component * width + column] = std::max(variance * scale * scale, floor);
    }
  }
}

void maximize(Mixture& mixture, const Features& features, const Statistics& sums) {
  const double total = std::reduce(sums.counts.begin(), sums.counts.end());
  std::vector<double> residuals = sums.squares;
  for (std::size_t m = 0; m < mixture.components; ++m) {
    double count = 0;
    for (std::size_t at = m; at < sums.counts.size(); at += mixture.components) {
      count += sums.counts[at];
    }
    const bool lost = count < least_count;
    for (std::size_t at = m; at < sums.counts.size(); at += mixture.components) {
      mixture.joint[at] = lost ? 0 : sums.counts[at] / total;
    }
    if (lost) continue;
    const auto moments = std::span(sums.moments).subspan(m * features.size(), features.size());
    maximize_component(mixture, m, features, moments, count);
    for (std::size_t column = 0; column < residuals.size(); ++column) {
      residuals[column] -= moments[column] * moments[column] / count;
    }
  }
  for (std::size_t column = 0; column < residuals.size(); ++column) {
    const double scale = features.scale(column);
    const double tied = std::max(residuals[column] / total * scale * scale, mixture.floors[column]);
    for (std::size_t m = 0; m < mixture.components; ++m) {
      mixture.variances[m * mixture.columns + column] = tied;
    }
  }
}

}  // namespace

double step(Mixture& mixture, const Rows& rows) {
  const Scorer scorer(mixture, rows);
  require(rows.count() > 0, "EM needs at least one row");
  require(mixture.classes() == 1 || !rows.labels.empty(), "EM for several classes needs labels");
  require(mixture.floors.size() == mixture.columns, "EM needs a floor for each column");
  Statistics sums = expect(mixture, rows, scorer);
  for (std::size_t column = 0; column < sums.squares.size(); ++column) {
    const double scale = scorer.features().scale(column);
    sums.log_likelihood -= sums.squares[column] * scale * scale / (2 * mixture.variances[column]);
  }
  require(std::isfinite(sums.log_likelihood), "a row is not finite, or its class has no weight");
  maximize(mixture, scorer.features(), sums);
  return sums.log_likelihood / static_cast<double>(rows.count()) + scorer.log_unit();
}

Fit fit(const Rows& rows, const Options& options) {
  Fit result;
  Mixture next = initial_mixture(rows, options);
  std::vector<double>& history = result.log_likelihoods;
  while (history.size() <= options.max_steps && !result.converged) {
    Mixture measured = next;
    const double likelihood = step(next, rows);
    if (!history.empty()) {
      result.converged = likelihood - history.back() <= options.tolerance;
      if (likelihood < history.back()) break;  // Only rounding is left to gain or lose.
    }
    result.mixture = std::move(measured);
    history.push_back(likelihood);
  }
  return result;
}

}  // namespace bitbudget::em
