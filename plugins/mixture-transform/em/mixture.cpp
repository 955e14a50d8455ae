#include "mixture.hpp"

#include <algorithm>
#include <bitbudget/parallel.hpp>
#include <numeric>

#include "scorer.hpp"

namespace bitbudget::em {
namespace {

void normalize_rows(std::span<double> table, std::size_t columns) {
  for (std::size_t first = 0; first < table.size(); first += columns) {
    const std::span<double> row = table.subspan(first, columns);
    const double sum = std::reduce(row.begin(), row.end());
    if (sum == 0) continue;
    for (double& value : row) value /= sum;
  }
}

/// The peak goes first, so that large scores do not round the result away.
void log_softmax(std::span<float> scores, std::span<float> scratch) {
  const float peak = std::ranges::max(scores);
  for (float& score : scores) score -= peak;
  std::ranges::copy(scores, scratch.begin());
  const auto log_sum = static_cast<float>(softmax(scratch));
  for (float& score : scores) score -= log_sum;
}

}  // namespace

std::vector<double> Mixture::weights() const {
  std::vector<double> sums(components);
  for (std::size_t at = 0; at < joint.size(); ++at) sums[at % components] += joint[at];
  return sums;
}

std::vector<double> Mixture::component_given_class() const {
  std::vector<double> table = joint;
  normalize_rows(table, components);
  return table;
}

std::vector<double> Mixture::class_given_component() const {
  std::vector<double> table(joint.size());
  for (std::size_t at = 0; at < joint.size(); ++at) {
    table[at % components * classes() + at / components] = joint[at];
  }
  normalize_rows(table, classes());
  return table;
}

void for_each_posterior_block(const Mixture& mixture, const Rows& rows, Map map,
                              const BlockVisitor& visit) {
  const Scorer scorer(mixture, {rows.values, rows.columns});
  const std::size_t parts = std::min<std::size_t>(scorer.blocks(), 64);
  parallel_for(parts, [&](std::size_t part) {
    std::vector<float> scratch(mixture.components);
    scorer.score_part(part, parts, [&](const Block& block) {
      for (std::size_t first = 0; first < block.scores.size(); first += mixture.components) {
        const std::span<float> scores = block.scores.subspan(first, mixture.components);
        if (map == Map::identity) {
          softmax(scores);
        } else {
          log_softmax(scores, scratch);
        }
      }
      visit(block.first, block.scores);
    });
  });
}

std::vector<float> posteriors(const Mixture& mixture, const Rows& rows, Map map) {
  std::vector<float> table(rows.count() * mixture.components);
  for_each_posterior_block(mixture, rows, map, [&](std::size_t first, auto block) {
    std::ranges::copy(block, &table[first * mixture.components]);
  });
  return table;
}

std::vector<float> class_posteriors(const Mixture& mixture, const Rows& rows) {
  const std::size_t components = mixture.components;
  const std::size_t classes = mixture.classes();
  std::vector<float> votes;
  for (const double vote : mixture.class_given_component()) {
    votes.push_back(vote < 1e-18 ? 0 : static_cast<float>(vote));  // No denormal products.
  }
  std::vector<float> table(rows.count() * classes);
  for_each_posterior_block(mixture, rows, Map::identity, [&](std::size_t first, auto block) {
    const std::size_t count = block.size() / components;
    multiply({block, count, components}, {votes, components, classes},
             {std::span(table).subspan(first * classes), count, classes});
  });
  return table;
}

}  // namespace bitbudget::em
