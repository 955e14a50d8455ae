#include "information.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "scorer.hpp"

namespace bitbudget::em {
namespace {

double entropy_term(double probability) {
  return probability > 0 ? -probability * std::log2(probability) : 0;
}

/// Sums over rows of posteriors, from which H(Z) - H(Z|X) follows.
struct PosteriorSums {
  std::vector<double> marginal;
  double row_entropies = 0;

  void add(std::span<const float> posteriors) {
    for (std::size_t first = 0; first < posteriors.size(); first += marginal.size()) {
      for (std::size_t outcome = 0; outcome < marginal.size(); ++outcome) {
        marginal[outcome] += posteriors[first + outcome];
        row_entropies += entropy_term(posteriors[first + outcome]);
      }
    }
  }

  [[nodiscard]] double information(std::size_t rows) const {
    if (rows == 0) return 0;
    return std::max(entropy(marginal) - row_entropies / static_cast<double>(rows), 0.0);
  }
};

/// Of key_of(row), over rows of the given masses, or of equal ones.
template <class KeyOf>
double key_entropy(std::size_t rows, const KeyOf& key_of, std::span<const double> masses = {}) {
  std::map<decltype(key_of(0)), double> totals;
  for (std::size_t row = 0; row < rows; ++row) {
    totals[key_of(row)] += masses.empty() ? 1 : masses[row];
  }
  std::vector<double> list;
  list.reserve(totals.size());
  for (const auto& [key, total] : totals) list.push_back(total);
  return entropy(list);
}

double label_entropy(std::span<const Label> labels) {
  return key_entropy(labels.size(), [&](std::size_t row) { return labels[row]; });
}

}  // namespace

double entropy(std::span<const double> masses) {
  const double total = std::reduce(masses.begin(), masses.end());
  if (total == 0) return 0;
  double bits = 0;
  for (const double mass : masses) bits += entropy_term(mass / total);
  return bits;
}

double mutual_information(std::span<const double> joint, std::size_t columns) {
  require(columns > 0 && joint.size() % columns == 0, "the masses must fill whole rows");
  std::vector<double> by_row(joint.size() / columns);
  std::vector<double> by_column(columns);
  for (std::size_t at = 0; at < joint.size(); ++at) {
    by_row[at / columns] += joint[at];
    by_column[at % columns] += joint[at];
  }
  return std::max(entropy(by_row) + entropy(by_column) - entropy(joint), 0.0);
}

double posterior_information(std::span<const float> posteriors, std::size_t outcomes) {
  check({posteriors, outcomes}, 1);
  PosteriorSums sums{std::vector<double>(outcomes)};
  sums.add(posteriors);
  return sums.information(posteriors.size() / outcomes);
}

double descriptive_information(const Mixture& mixture, const Rows& rows) {
  // Slices of a fixed size bound the memory, and are added in order.
  const std::size_t slice = 32 * block_rows * rows.columns;
  PosteriorSums sums{std::vector<double>(mixture.components)};
  for (std::size_t first = 0; first < rows.values.size(); first += slice) {
    const std::size_t size = std::min(slice, rows.values.size() - first);
    sums.add(posteriors(mixture, {rows.values.subspan(first, size), rows.columns}));
  }
  return sums.information(rows.count());
}

double class_information(std::span<const float> posteriors, std::span<const Label> labels) {
  if (labels.empty()) return 0;
  const Rows rows{posteriors, posteriors.size() / labels.size(), labels};
  check(rows, rows.columns);
  double surprise = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    surprise -= std::log2(std::max(double{rows.row(row)[class_of(rows, row)]}, 0x1p-24));
  }
  return std::max(label_entropy(labels) - surprise / static_cast<double>(labels.size()), 0.0);
}

std::vector<std::size_t> partition(const Rows& outputs, double resolution) {
  const auto rounded = [&](float value) {
    return resolution > 0 ? std::round(value / resolution) : value;
  };
  const auto before = [&](std::size_t left, std::size_t right) {
    return std::ranges::lexicographical_compare(outputs.row(left), outputs.row(right), {}, rounded,
                                                rounded);
  };
  std::map<std::size_t, std::size_t, decltype(before)> cell_of_row(before);
  std::vector<std::size_t> cells(outputs.count());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    cells[row] = cell_of_row.try_emplace(row, cell_of_row.size()).first->second;
  }
  return cells;
}

double partition_entropy(std::span<const std::size_t> cells, std::span<const double> masses) {
  require(masses.empty() || masses.size() == cells.size(), "each row needs one mass");
  const auto cell_of = [&](std::size_t row) { return cells[row]; };
  return key_entropy(cells.size(), cell_of, masses);
}

double partition_information(std::span<const std::size_t> cells, std::span<const Label> labels) {
  require(labels.size() == cells.size(), "each row needs one label");
  const auto pair_of = [&](std::size_t row) { return std::pair(cells[row], labels[row]); };
  const double joint = key_entropy(cells.size(), pair_of);
  return std::max(partition_entropy(cells) + label_entropy(labels) - joint, 0.0);
}

}  // namespace bitbudget::em
