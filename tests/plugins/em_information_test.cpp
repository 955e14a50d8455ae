#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <em/information.hpp>
#include <numeric>

namespace bitbudget::em {
namespace {

using Cells = std::vector<std::size_t>;
using doctest::Approx;

/// Every input of a discrete mixture, with its exact probabilities.
struct Space {
  std::vector<float> inputs;
  std::vector<double> masses;
  std::vector<double> with_component;  // P(x, m)
  std::vector<double> with_class;      // P(x, class)
};

Space enumerate(const Mixture& mixture) {
  const bool binary = mixture.family == Family::bernoulli;
  const Cells levels = binary ? Cells(mixture.columns, 2) : mixture.levels;
  const std::size_t size = std::reduce(levels.begin(), levels.end(), 1U, std::multiplies());
  Space space{.masses = std::vector<double>(size),
              .with_component = std::vector<double>(size * mixture.components),
              .with_class = std::vector<double>(size * mixture.classes())};
  for (std::size_t x = 0; x < size; ++x) {
    std::vector<double> densities(mixture.components, 1);
    for (std::size_t column = 0, rest = x, first = 0; column < mixture.columns; ++column) {
      const std::size_t level = rest % levels[column];
      space.inputs.push_back(static_cast<float>(level));
      for (std::size_t m = 0; m < mixture.components; ++m) {
        const double mean = mixture.means[m * mixture.width() + (binary ? column : first + level)];
        densities[m] *= binary && level == 0 ? 1 - mean : mean;
      }
      rest /= levels[column];
      first += levels[column];
    }
    for (std::size_t at = 0; at < mixture.joint.size(); ++at) {
      const double mass = mixture.joint[at] * densities[at % mixture.components];
      space.masses[x] += mass;
      space.with_component[x * mixture.components + at % mixture.components] += mass;
      space.with_class[x * mixture.classes() + at / mixture.components] += mass;
    }
  }
  return space;
}

/// How much of a joint table's information is lost by merging its rows into cells, as in (13).
double loss(const std::vector<double>& joint, const Cells& cells) {
  const std::size_t columns = joint.size() / cells.size();
  std::vector<double> merged(joint.size());
  for (std::size_t at = 0; at < joint.size(); ++at) {
    merged[cells[at / columns] * columns + at % columns] += joint[at];
  }
  return mutual_information(joint, columns) - mutual_information(merged, columns);
}

/// Steps through all partitions, with cells numbered in order of appearance.
bool next_partition(Cells& cells) {
  for (auto cell = cells.end() - 1; cell != cells.begin(); --cell) {
    if (*cell <= *std::max_element(cells.begin(), cell)) {
      ++*cell;
      return true;
    }
    *cell = 0;
  }
  return false;
}

void check_theorem(const Mixture& mixture, std::size_t cell_count, int partition_count) {
  constexpr double rounding = 1e-12;
  const Space space = enumerate(mixture);
  const auto transform_cells = [&](Map map) {
    const std::vector<float> outputs = posteriors(mixture, {space.inputs, mixture.columns}, map);
    return partition({outputs, mixture.components}, 1e-4);
  };
  const Cells cells = transform_cells(Map::identity);
  CHECK(transform_cells(Map::logarithm) == cells);
  CHECK(std::ranges::max(cells) + 1 == cell_count);
  CHECK(loss(space.with_component, cells) < rounding);
  CHECK(loss(space.with_class, cells) < rounding);

  int partitions = 0;
  Cells other(cells.size());
  do {
    ++partitions;
    if (other != cells && loss(space.with_component, other) < rounding) {
      CHECK(partition_entropy(other, space.masses) > partition_entropy(cells, space.masses));
    }
  } while (next_partition(other));
  CHECK(partitions == partition_count);  // Bell's number.
}

TEST_CASE("Theorem 3.1: the transform keeps the information, with the least entropy") {
  SUBCASE("only the number of ones matters") {
    check_theorem({.family = Family::bernoulli,
                   .components = 3,
                   .columns = 3,
                   .means = {0.2, 0.2, 0.2, 0.5, 0.5, 0.5, 0.9, 0.9, 0.9},
                   .joint = {0.3, 0.1, 0.05, 0.05, 0.2, 0.3}},
                  4, 4140);
  }
  SUBCASE("every input differs") {
    check_theorem({.family = Family::bernoulli,
                   .components = 2,
                   .columns = 3,
                   .means = {0.1, 0.6, 0.3, 0.8, 0.4, 0.7},
                   .joint = {0.4, 0.1, 0.15, 0.35}},
                  8, 4140);
  }
  SUBCASE("two levels of one column are in proportion") {
    check_theorem({.family = Family::categorical,
                   .components = 2,
                   .columns = 2,
                   .levels = {3, 3},
                   .means = {0.1, 0.2, 0.7, 0.5, 0.3, 0.2, 0.25, 0.5, 0.25, 0.1, 0.3, 0.6},
                   .joint = {0.5, 0.1, 0, 0.4}},
                  6, 21147);
  }
}

TEST_CASE("the measures of information agree on a noisy channel") {
  // A fair bit that is flipped one time in four.
  const double expected = 1 + 0.75 * std::log2(0.75) + 0.25 * std::log2(0.25);
  const std::vector<float> received = {0, 0, 0, 0, 1, 1, 1, 1};
  const std::vector<Label> sent = {0, 0, 0, 1, 0, 1, 1, 1};
  const Mixture mixture{.family = Family::bernoulli,
                        .components = 2,
                        .columns = 1,
                        .means = {0.25, 0.75},
                        .joint = {0.5, 0, 0, 0.5}};
  const std::vector<float> shares = class_posteriors(mixture, {received});
  CHECK(mutual_information(std::vector<double>{3, 1, 1, 3}, 2) == Approx(expected));
  CHECK(descriptive_information(mixture, {received}) == Approx(expected));
  CHECK(posterior_information(shares, 2) == Approx(expected));
  CHECK(class_information(shares, sent) == Approx(expected));
  CHECK(partition_information(partition({shares, 2}), sent) == Approx(expected));
  CHECK(partition_entropy(partition({shares, 2})) == Approx(1));
  CHECK(posteriors(mixture, {received}, Map::logarithm)[1] == Approx(std::log(0.25)));
}

}  // namespace
}  // namespace bitbudget::em
