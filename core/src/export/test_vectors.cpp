#include "export/test_vectors.hpp"

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <random>

namespace bitbudget::exporting {
namespace {

constexpr std::size_t most_vectors = 32;
constexpr std::size_t least_vectors = 4;
constexpr std::size_t most_feature_bytes = 1024;
constexpr std::size_t candidate_rows = 256;

double share(std::mt19937_64& random) { return std::ldexp(static_cast<double>(random()), -64); }

/// The nearest value that C can pass.
double passable(PortType type, double raw) {
  if (!type.is_integer()) return raw;
  const CodeRange codes = type.holder().codes();
  return std::clamp(std::round(raw), static_cast<double>(codes.low),
                    static_cast<double>(codes.high));
}

std::vector<double> function_column(const Design& design, std::size_t index) {
  const KernelInput& input = design.proven.kernel.inputs[index];
  const auto [low, high] = input.range;
  const double beyond = input.type.is_integer() ? 1 : input.range.width() / 8;
  const double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> column{low, high, low - beyond, high + beyond, -infinity, infinity};
  column.push_back(input.type.is_integer() ? 0 : std::numeric_limits<double>::quiet_NaN());
  for (const std::vector<double>& worst : design.accuracy.worst_input) {
    if (index < worst.size()) column.push_back(input.raw(worst[index]));
  }
  // One value in each of equal parts of the range, in an order of this input's own.
  constexpr std::size_t parts = 24;
  std::mt19937_64 random(index);
  std::vector<double> spread;
  for (std::size_t part = 0; part < parts; ++part) {
    spread.push_back(low + (static_cast<double>(part) + share(random)) / parts * (high - low));
    if (index > 0) std::swap(spread.back(), spread[random() % spread.size()]);
  }
  column.insert(column.end(), spread.begin(), spread.end());
  for (double& value : column) value = passable(input.type, value);
  return column;
}

/// A design does not know the ranges of its features, so each row tries a magnitude of its own.
Columns feature_rows(const FeatureArray& features) {
  const PortType type = features.type;
  const double infinity = std::numeric_limits<double>::infinity();
  Columns rows(features.entries.size(), {passable(type, -infinity), passable(type, infinity)});
  std::mt19937_64 random(rows.size());
  while (row_count(rows) < candidate_rows) {
    const int exponent = static_cast<int>(random() % std::min(type.bits + 1, 16));
    const double scale = std::ldexp(1.0, type.is_integer() ? exponent : exponent - 4);
    const double offset = random() % 2 == 0 ? 0 : 0.5;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t categories = features.entries[i].categories.size();
      rows[i].push_back(categories > 0 ? static_cast<double>(random() % categories)
                                       : passable(type, (share(random) - offset) * scale));
    }
  }
  return rows;
}

Columns classifier_vectors(const Kernel& kernel) {
  const Columns rows = feature_rows(kernel.features);
  const Columns results = run(kernel, rows);
  // The two extreme rows come first, then the first row of each label, then the second, and so on.
  std::map<double, int> seen;
  std::vector<int> turn(candidate_rows);
  for (std::size_t row = 2; row < candidate_rows; ++row) turn[row] = ++seen[results[0][row]];
  std::vector<std::size_t> order(candidate_rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return turn[row]; });
  const std::size_t row_bytes = rows.size() * kernel.features.type.holder().bits / 8;
  order.resize(std::clamp(most_feature_bytes / row_bytes, least_vectors, most_vectors));
  return pick_rows(rows, order);
}

}  // namespace

Columns test_vectors(const Design& design) {
  const Kernel& kernel = design.proven.kernel;
  if (kernel.is_classifier()) return classifier_vectors(kernel);
  Columns inputs;
  for (std::size_t i = 0; i < kernel.inputs.size(); ++i)
    inputs.push_back(function_column(design, i));
  return inputs;
}

}  // namespace bitbudget::exporting
