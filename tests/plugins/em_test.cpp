#include <doctest/doctest.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <em/information.hpp>
#include <em/mixture.hpp>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bitbudget::em {
namespace {

using doctest::Approx;

constexpr Family gaussians[] = {Family::tied_gaussian, Family::diagonal_gaussian};
constexpr Family families[] = {Family::tied_gaussian, Family::diagonal_gaussian, Family::bernoulli,
                               Family::categorical};

struct Sample {
  std::size_t columns = 0;
  std::vector<float> values;
  std::vector<Label> labels;

  [[nodiscard]] Rows labelled() const { return {values, columns, labels}; }
  [[nodiscard]] Rows unlabelled() const { return {values, columns}; }
};

/// Six overlapping clusters in three classes, cut into levels for a discrete family.
Sample clusters(Family family, std::size_t rows, std::size_t columns) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<float> centres(6 * columns);
  for (float& centre : centres) centre = 1.5F * normal(random);
  Sample sample{columns};
  for (std::size_t row = 0; row < rows; ++row) {
    sample.labels.push_back(static_cast<Label>(row % 3));
    for (std::size_t column = 0; column < columns; ++column) {
      const float value = centres[row % 6 * columns + column] + normal(random);
      const float top = family == Family::bernoulli ? 1 : 3;
      sample.values.push_back(is_gaussian(family) ? value
                                                  : std::clamp(std::ceil(value), 0.0F, top));
    }
  }
  return sample;
}

/// log F(x|m), straight from the definitions.
double log_density(const Mixture& mixture, std::size_t m, std::span<const float> row) {
  double sum = 0;
  std::size_t at = m * mixture.width();
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (mixture.family == Family::categorical) {
      sum += std::log(mixture.means[at + static_cast<std::size_t>(row[column])]);
      at += mixture.levels[column];
      continue;
    }
    const double offset = row[column] - mixture.means[at];
    sum += mixture.family == Family::bernoulli
               ? std::log(1 - std::abs(offset))
               : -(offset * offset / mixture.variances[at] +
                   std::log(2 * std::numbers::pi * mixture.variances[at])) /
                     2;
    ++at;
  }
  return sum;
}

double plain_log_likelihood(const Mixture& mixture, const Rows& rows) {
  double total = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const std::size_t label = rows.labels.empty() ? 0 : rows.labels[row];
    long double density = 0;  // Its exponent reaches far enough for 784 columns.
    for (std::size_t m = 0; m < mixture.components; ++m) {
      density += mixture.joint[label * mixture.components + m] *
                 std::exp(static_cast<long double>(log_density(mixture, m, rows.row(row))));
    }
    total += static_cast<double>(std::log(density));
  }
  return total / static_cast<double>(rows.count());
}

std::vector<Label> decide(const Mixture& mixture, const Rows& rows) {
  const std::vector<float> table = class_posteriors(mixture, rows);
  std::vector<Label> decisions;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const auto shares = Rows{table, mixture.classes()}.row(row);
    decisions.push_back(static_cast<Label>(std::ranges::max_element(shares) - shares.begin()));
  }
  return decisions;
}

double disagreement(const std::vector<Label>& left, const std::vector<Label>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0, std::plus(),
                            std::not_equal_to()) /
         static_cast<double>(left.size());
}

/// Fits, and checks what must hold of every fit.
Fit sound_fit(const Rows& rows, const Options& options) {
  Fit result = fit(rows, options);
  const Mixture& mixture = result.mixture;
  CHECK(std::ranges::is_sorted(result.log_likelihoods));
  CHECK(result.log_likelihoods.back() == Approx(plain_log_likelihood(mixture, rows)).epsilon(1e-4));
  CHECK(std::reduce(mixture.joint.begin(), mixture.joint.end()) == Approx(1));
  CHECK(std::ranges::all_of(mixture.means, [](double mean) { return std::isfinite(mean); }));
  CHECK(std::ranges::all_of(mixture.variances, [](double v) { return std::isnormal(v) && v > 0; }));
  const std::vector<float> shares = posteriors(mixture, rows);
  CHECK(std::accumulate(shares.begin(), shares.end(), 0.0) == Approx(rows.count()));
  return result;
}

TEST_CASE("EM's likelihood is the true one, and no step lowers it") {
  for (const Family family : families) {
    const Sample sample = clusters(family, 400, 5);
    for (const Rows& rows : {sample.labelled(), sample.unlabelled()}) {
      for (const double floor : {1e-3, 0.6}) {
        CAPTURE(static_cast<int>(family));
        CAPTURE(floor);
        Mixture mixture = initial_mixture(
            rows, {.family = family, .components = 7, .owned = floor > 0.5, .floor = floor});
        const double start = plain_log_likelihood(mixture, rows);
        double before = start;
        for (int steps = 0; steps < 20; ++steps) {
          CHECK(step(mixture, rows) == Approx(before).epsilon(1e-6));
          const double after = plain_log_likelihood(mixture, rows);
          CHECK(after >= before - 1e-7);  // Partial sums are floats.
          before = after;
        }
        CHECK(before > start + 0.01);
      }
    }
  }
}

TEST_CASE("one component gets the sample's own moments or frequencies") {
  const std::vector<float> values = {0, 0, 0, 0, 0, 0, 0, 1, 1, 3};
  for (const Family family : gaussians) {
    const Mixture mixture = fit({values}, {.family = family}).mixture;
    CHECK(mixture.means[0] == Approx(0.5));
    CHECK(mixture.variances[0] == Approx(0.85));
  }
  // Raising level 2 to the floor pushes level 3 down to it as well.
  const Mixture floored = fit({values}, {.family = Family::categorical, .floor = 0.38}).mixture;
  const double expected[] = {0.63, 0.18, 0.095, 0.095};
  for (std::size_t at = 0; at < 4; ++at) CHECK(floored.means[at] == Approx(expected[at]));
}

TEST_CASE("EM is indifferent to the offset and the scale of the features") {
  for (const Family family : gaussians) {
    Sample sample = clusters(family, 600, 4);
    for (std::size_t at = 0; at < sample.values.size(); at += 4) sample.values[at] = 3;
    const Options options{.family = family, .components = 6};
    const Fit plain = sound_fit(sample.labelled(), options);
    const std::vector<Label> decisions = decide(plain.mixture, sample.labelled());
    CHECK(disagreement(decisions, sample.labels) < 0.3);
    for (const auto& [scale, offset] : {std::pair(1.0F, 1e4F), {1e3F, 0}, {1e-3F, 0}, {1e25F, 0}}) {
      Sample moved = sample;
      for (float& value : moved.values) value = value * scale + offset;
      const Fit other = sound_fit(moved.labelled(), options);
      CHECK(other.log_likelihoods.back() + 4 * std::log(scale) ==
            Approx(plain.log_likelihoods.back()).epsilon(1e-4));
      CHECK(disagreement(decide(other.mixture, moved.labelled()), decisions) <=
            (offset == 0 ? 0 : 0.002));  // The offset rounds the values to 0.001.
    }
  }
}

TEST_CASE("EM survives degenerate data") {
  for (const Family family : families) {
    CAPTURE(static_cast<int>(family));
    Options options{.family = family, .components = 12};
    Sample sample = clusters(family, 6, 20);
    SUBCASE("more components than rows") {}
    SUBCASE("one row") { sample = clusters(family, 1, 20); }
    SUBCASE("duplicate rows") {
      for (std::size_t at = 0; at < 300 * sample.columns; ++at) {
        sample.values.push_back(sample.values[at]);
      }
      for (std::size_t at = 0; at < 300; ++at) sample.labels.push_back(sample.labels[at]);
    }
    SUBCASE("784 columns") { sample = clusters(family, 60, 784); }
    SUBCASE("a class with one row, and one with none") {
      sample = clusters(family, 90, 60);
      sample.labels[0] = 4;
      options.owned = true;
    }
    const Mixture mixture = sound_fit(sample.labelled(), options).mixture;
    CHECK(decide(mixture, sample.labelled()) == sample.labels);
  }
}

TEST_CASE("a component that loses all its rows gets no weight and does no harm") {
  for (const Family family : gaussians) {
    const Sample sample = clusters(family, 300, 2);
    Mixture mixture = initial_mixture(sample.labelled(), {.family = family, .components = 4});
    mixture.means[0] = 100;
    step(mixture, sample.labelled());
    CHECK(mixture.weights()[0] == 0);
    const double likelihood = plain_log_likelihood(mixture, sample.labelled());
    CHECK(step(mixture, sample.labelled()) == Approx(likelihood));
    CHECK(mixture.means[0] == 100);
    CHECK(mixture.class_given_component()[0] == 0);
    const std::vector<float> far_off = {1e30F, -1e30F};
    const std::vector<float> shares = posteriors(mixture, {far_off, 2});
    CHECK(shares[0] == 0);
    CHECK(std::reduce(shares.begin(), shares.end()) == Approx(1));
  }
}

TEST_CASE("owned components stay with their class") {
  const Sample sample = clusters(Family::tied_gaussian, 300, 2);
  const Mixture mixture = fit(sample.labelled(), {.components = 6, .owned = true}).mixture;
  for (std::size_t m = 0; m < 6; ++m) CHECK(mixture.class_given_component()[m * 3 + m / 2] == 1);
}

TEST_CASE("EM refuses what it cannot fit") {
  const std::vector<float> values = {0, 1, 2.5F, std::nanf("")};
  const std::vector<Label> labels = {0, 1, 2};
  const Rows rows{std::span(values).first(3), 1, labels};
  const auto refuses = [](const Rows& given, const Options& options) {
    CHECK_THROWS_AS(std::ignore = fit(given, options), std::invalid_argument);
  };
  refuses({}, {});
  refuses({values}, {});
  refuses({rows.values, 2}, {});
  refuses(rows, {.components = 0});
  refuses(rows, {.classes = 2});
  refuses(rows, {.components = 2, .owned = true});
  refuses(rows, {.floor = 0});
  refuses(rows, {.family = Family::bernoulli});
  refuses(rows, {.family = Family::categorical});
}

TEST_CASE("EM gives the same bits in one thread and in two") {
  const int threads = omp_get_max_threads();
  for (const Family family : families) {
    const Sample sample = clusters(family, 7000, 3);
    const auto run = [&](int count) {
      omp_set_num_threads(count);
      const Fit result = fit(sample.labelled(),
                             {.family = family, .components = 9, .owned = true, .max_steps = 4});
      return std::tuple(result.mixture, result.log_likelihoods,
                        posteriors(result.mixture, sample.labelled()),
                        descriptive_information(result.mixture, sample.labelled()));
    };
    CHECK((run(1) == run(2)));
  }
  omp_set_num_threads(threads);
}

TEST_CASE("on a known mixture the decision (9) comes close to Bayes's error") {
  // Unit Gaussians at (+-1.5, +-1.5), whose class is the sign of the product, as is Bayes's rule.
  std::mt19937 random(2);
  std::normal_distribution<float> normal;
  const auto draw = [&](int rows) {
    Sample sample{2};
    for (int row = 0; row < rows; ++row) {
      sample.values.push_back((row % 2 == 0 ? 1.5F : -1.5F) + normal(random));
      sample.values.push_back((row / 2 % 2 == 0 ? 1.5F : -1.5F) + normal(random));
      sample.labels.push_back((row + row / 2) % 2);
    }
    return sample;
  };
  const Sample training = draw(4000);
  const Sample test = draw(40000);
  const double flip = std::erfc(1.5 / std::numbers::sqrt2) / 2;
  for (const Family family : gaussians) {
    for (const bool owned : {false, true}) {
      const Options options{.family = family, .components = 4, .owned = owned, .tolerance = 1e-6};
      const Mixture mixture = fit(training.labelled(), options).mixture;
      const double error = disagreement(decide(mixture, test.unlabelled()), test.labels);
      CHECK(std::abs(error - 2 * flip * (1 - flip)) < 0.005);  // Three standard errors.
    }
  }
}

}  // namespace
}  // namespace bitbudget::em
