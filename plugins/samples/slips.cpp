#include "slips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace bitbudget::samples {
namespace {

constexpr std::size_t stencil = 4;
constexpr std::size_t witnesses_per_side = 6;
constexpr double over_typical = 8;
constexpr double over_witnesses = 8;
/// Many true curves bend sharply at an end, as a square root does.
constexpr double over_witnesses_at_end = 60;
constexpr std::size_t most_named = 10;

struct Prediction {
  double value = 0;
  double surprise = 0;  ///< The miss, over what a noise of 1 in all five points would cause.
};

/// From the cubic through the four points around `row`, without `ignored`.
Prediction predict(std::span<const double> x, std::span<const double> y, std::size_t row,
                   std::size_t ignored) {
  std::array<std::size_t, stencil> near{};
  for (std::size_t found = 0, distance = 1; found < stencil; ++distance) {
    // Below 0, an index wraps to beyond the end.
    for (const std::size_t other : {row - distance, row + distance}) {
      if (other < x.size() && other != ignored && found < stencil) near[found++] = other;
    }
  }
  double value = 0;
  double gain = 1;
  for (const std::size_t one : near) {
    double weight = 1;
    for (const std::size_t other : near) {
      if (other != one) weight *= (x[row] - x[other]) / (x[one] - x[other]);
    }
    value += weight * y[one];
    gain += weight * weight;
  }
  return {value, std::abs(y[row] - value) / std::sqrt(gain)};
}

/// Whether the curve around `row` is much smoother without it.
bool stands_alone(std::span<const double> x, std::span<const double> y, std::size_t row,
                  double surprise) {
  const double factor = row == 0 || row + 1 == x.size() ? over_witnesses_at_end : over_witnesses;
  const std::size_t first = row - std::min(row, witnesses_per_side);
  const std::size_t end = std::min(x.size(), first + 2 * witnesses_per_side + 1);
  for (std::size_t other = first; other < end; ++other) {
    if (other != row && factor * predict(x, y, other, row).surprise >= surprise) return false;
  }
  return true;
}

}  // namespace

std::vector<Slip> find_slips(const Rows& rows, std::size_t output, std::span<const double> x,
                             std::span<const double> y) {
  if (x.size() < fewest_for_slips) return {};
  std::vector<Prediction> predictions(x.size());
  for (std::size_t row = 0; row < x.size(); ++row) predictions[row] = predict(x, y, row, row);
  // One slip surprises five rows, so only a long table tells its own noise.
  double typical = 0;
  if (x.size() > 4 * witnesses_per_side) {
    auto ranked = predictions;
    const auto median = ranked.begin() + std::ssize(ranked) / 2;
    std::ranges::nth_element(ranked, median, {}, &Prediction::surprise);
    typical = median->surprise;
  }
  const auto [low, high] = std::ranges::minmax(y);
  std::vector<Slip> slips;
  for (std::size_t row = 0; row < x.size() && low < high; ++row) {
    const auto [expected, surprise] = predictions[row];
    const double limit = rows.limit(output, y[row]);
    const double harmless = std::isfinite(limit) ? limit / 2 : 1e-4 * (high - low);
    if (std::abs(y[row] - expected) > harmless && surprise > over_typical * typical &&
        stands_alone(x, y, row, surprise))
      slips.push_back({row, expected});
  }
  return slips;
}

void warn_of_slips(Rows& rows, std::size_t output, std::span<const Slip> slips) {
  const std::string& name = rows.ports.outputs[output].name;
  for (const Slip& slip : slips.first(std::min(slips.size(), most_named))) {
    rows.warnings.push_back(fmt::format(
        "{}: '{}' is {:.4g} off the curve of the neighbouring rows; the row is used as it stands, "
        "so check it for a typing slip",
        rows.where(slip.row), name, std::abs(rows.outputs[output][slip.row] - slip.expected)));
  }
  if (slips.size() > most_named) {
    rows.warnings.push_back(fmt::format("{}: '{}' is off its neighbours' curve in {} more rows",
                                        rows.file, name, slips.size() - most_named));
  }
}

}  // namespace bitbudget::samples
