#include <algorithm>
#include <bitbudget/remez.hpp>
#include <cmath>
#include <numbers>

namespace bitbudget {
namespace {

void to_divided_differences(std::span<const double> nodes, std::span<double> values) {
  for (std::size_t order = 1; order < nodes.size(); ++order) {
    for (std::size_t i = nodes.size(); i-- > order;) {
      values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
}

void newton_to_powers(std::span<const double> nodes, std::span<double> values) {
  for (std::size_t i = values.size() - 1; i-- > 0;) {
    for (std::size_t k = i; k + 1 < values.size(); ++k) values[k] -= nodes[i] * values[k + 1];
  }
}

/// The points nearest to the extrema of a Chebyshev polynomial.
std::vector<std::size_t> first_reference(std::span<const double> x, std::size_t size) {
  std::vector<std::size_t> reference;
  for (std::size_t i = 0; i < size; ++i) {
    const double angle = std::numbers::pi * static_cast<double>(i) / static_cast<double>(size - 1);
    const double place = std::lerp(x.front(), x.back(), (1 - std::cos(angle)) / 2);
    const std::size_t row = std::ranges::lower_bound(x, place) - x.begin();
    reference.push_back(std::clamp(row, i == 0 ? 0 : reference.back() + 1, x.size() - size + i));
  }
  return reference;
}

/// Brings in a row so that the signs of the misses still alternate. `like_first`: its sign is the
/// first's.
void exchange(std::vector<std::size_t>& reference, std::size_t row, bool like_first) {
  const std::size_t above = std::ranges::lower_bound(reference, row) - reference.begin();
  const auto is_like = [&](std::size_t i) { return (i % 2 == 0) == like_first; };
  if (above < reference.size() && is_like(above)) {
    reference[above] = row;
  } else if (above > 0 && is_like(above - 1)) {
    reference[above - 1] = row;
  } else if (above == 0) {
    reference.pop_back();
    reference.insert(reference.begin(), row);
  } else {
    reference.erase(reference.begin());
    reference.push_back(row);
  }
}

}  // namespace

double evaluate_polynomial(std::span<const double> coefficients, double x) {
  double sum = 0;
  for (std::size_t k = coefficients.size(); k-- > 0;) sum = sum * x + coefficients[k];
  return sum;
}

PolynomialFit remez(std::span<const double> x, std::span<const double> wanted,
                    std::span<const double> allowance, int degree, double hopeless) {
  const auto terms = static_cast<std::size_t>(degree) + 1;
  PolynomialFit fit{{wanted.begin(),
                     wanted.begin() + static_cast<std::ptrdiff_t>(std::min(terms + 1, x.size()))}};
  if (x.size() <= terms) {  // It passes through them all.
    to_divided_differences(x, fit.coefficients);
    if (!x.empty()) newton_to_powers(x, fit.coefficients);
    fit.coefficients.resize(terms);
    return fit;
  }
  std::vector<std::size_t> reference = first_reference(x, terms + 1);
  std::vector<double> nodes(terms + 1);
  std::vector<double> signs(terms + 1);
  std::vector<double> misses(x.size());
  std::vector<double>& powers = fit.coefficients;
  for (std::size_t round = 0; round < 16 * (terms + 1); ++round) {
    powers.resize(terms + 1);
    for (std::size_t i = 0; i <= terms; ++i) {
      nodes[i] = x[reference[i]];
      powers[i] = wanted[reference[i]];
      signs[i] = i % 2 == 0 ? allowance[reference[i]] : -allowance[reference[i]];
    }
    to_divided_differences(nodes, powers);
    to_divided_differences(nodes, signs);
    const double level = powers.back() / signs.back();  // The miss that leaves no higher power.
    powers.pop_back();
    for (std::size_t i = 0; i < terms; ++i) powers[i] -= level * signs[i];
    newton_to_powers(nodes, powers);
    fit.error = std::abs(level);
    if (fit.error > hopeless) break;

    std::ranges::fill(misses, powers.back());
    for (std::size_t k = terms - 1; k-- > 0;) {
      for (std::size_t row = 0; row < x.size(); ++row)
        misses[row] = misses[row] * x[row] + powers[k];
    }
    for (std::size_t row = 0; row < x.size(); ++row)
      misses[row] = (wanted[row] - misses[row]) / allowance[row];
    const std::size_t worst =
        std::ranges::max_element(misses, {}, [](double miss) { return std::abs(miss); }) -
        misses.begin();
    fit.error = std::abs(misses[worst]);
    if (fit.error <= 1.001 * std::abs(level) + 1e-9 || std::ranges::binary_search(reference, worst))
      break;
    exchange(reference, worst, (misses[worst] > 0) == (level >= 0));
  }
  return fit;
}

}  // namespace bitbudget
