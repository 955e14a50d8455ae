#include "split.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace bitbudget {
namespace {

void swap_rows(Examples& rows, std::size_t a, std::size_t b) {
  if (a == b) return;
  float* const first = &rows.values[a * rows.features];
  std::swap_ranges(first, first + rows.features, &rows.values[b * rows.features]);
  std::swap(rows.labels[a], rows.labels[b]);
}

/// How many rows each class gives. What one rounds away passes on to the next.
std::vector<std::int64_t> quotas(const Dataset& dataset, double share) {
  std::vector<std::int64_t> sizes(dataset.labels.size());
  for (const std::int32_t label : dataset.train.labels) ++sizes[label];
  std::vector<std::int64_t> given;
  double owed = 0;
  for (const std::int64_t size : sizes) {
    const double due = owed + share * static_cast<double>(size);
    given.push_back(std::clamp<std::int64_t>(std::llround(due), 0, size - 1));
    owed = due - std::round(due);
  }
  if (std::ranges::max(given) == 0) given[std::ranges::max_element(sizes) - sizes.begin()] = 1;
  return given;
}

}  // namespace

void hold_out(Dataset& dataset, double share, std::uint64_t seed) {
  Examples& rows = dataset.train;
  std::mt19937_64 random(seed);
  for (std::size_t left = rows.size(); left > 1; --left) swap_rows(rows, left - 1, random() % left);
  std::vector<std::int64_t> wanted = quotas(dataset, share);
  for (std::size_t row = rows.size(); row-- > 0;) {
    if (wanted[rows.labels[row]]-- > 0) swap_rows(rows, row, rows.size() - ++dataset.held_out);
  }
}

}  // namespace bitbudget
