#include <algorithm>
#include <bitbudget/minimax.hpp>
#include <cmath>
#include <limits>

namespace bitbudget {
namespace {

/// Normal equations with `width` entries per row, from the diagonal rightward.
class BandedSystem {
 public:
  BandedSystem(std::size_t size, std::size_t width)
      : size_(size), width_(std::max<std::size_t>(width, 2)), band_(size * width_), right_(size) {}

  void add(std::size_t first, std::span<const double> factors, double weight, double wanted) {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const double weighted = weight * factors[i];
      right_[first + i] += weighted * wanted;
      for (std::size_t j = i; j < factors.size(); ++j)
        at(first + i, j - i) += weighted * factors[j];
    }
  }

  /// Gaussian elimination needs no pivots, as the matrix is positive definite.
  std::vector<double> solve() && {
    for (std::size_t row = 0; row < size_; ++row) {
      for (std::size_t i = 1; i < width_ && row + i < size_; ++i) {
        const double factor = at(row, i) / at(row, 0);
        for (std::size_t j = i; j < width_; ++j) at(row + i, j - i) -= factor * at(row, j);
        right_[row + i] -= factor * right_[row];
      }
    }
    for (std::size_t row = size_; row-- > 0;) {
      for (std::size_t i = 1; i < width_ && row + i < size_; ++i) {
        right_[row] -= at(row, i) * right_[row + i];
      }
      right_[row] /= at(row, 0);
    }
    return std::move(right_);
  }

 private:
  double& at(std::size_t row, std::size_t offset) { return band_[row * width_ + offset]; }

  std::size_t size_;
  std::size_t width_;
  std::vector<double> band_;
  std::vector<double> right_;
};

}  // namespace

std::vector<double> minimax(const BandedBasis& basis, std::span<const double> wanted,
                            std::span<const double> allowance) {
  constexpr int kRounds = 40;
  constexpr double kLeastWeight = 1e-7;
  const std::size_t rows = basis.first.size();
  const auto factors = [&](std::size_t row) {
    return std::span(basis.values).subspan(row * basis.width, basis.width);
  };
  const double tie = 1e-3 * kLeastWeight / std::pow(std::ranges::max(allowance), 2);
  const std::vector<double> difference{1, -1};

  std::vector<double> coefficients(basis.coefficients);
  std::vector<double> residual(wanted.begin(), wanted.end());
  std::vector<double> weight(rows, 1);
  std::vector<double> best = coefficients;
  double best_error = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kRounds && best_error > 0; ++round) {
    // Solving for a correction keeps small residuals exact, and the ties free of bias.
    BandedSystem system(basis.coefficients, basis.width);
    for (std::size_t row = 0; row < rows; ++row) {
      system.add(basis.first[row], factors(row), weight[row] / (allowance[row] * allowance[row]),
                 residual[row]);
    }
    for (std::size_t i = 0; i + 1 < basis.coefficients; ++i) system.add(i, difference, tie, 0);
    const std::vector<double> correction = std::move(system).solve();
    for (std::size_t i = 0; i < correction.size(); ++i) coefficients[i] += correction[i];

    double error = 0;
    double heaviest = std::numeric_limits<double>::min();
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t index = basis.first[row];
      for (const double factor : factors(row)) residual[row] -= factor * correction[index++];
      const double miss = std::abs(residual[row]) / allowance[row];
      error = std::max(error, miss);
      weight[row] *= miss;
      heaviest = std::max(heaviest, weight[row]);
    }
    for (double& each : weight) each = std::max(each / heaviest, kLeastWeight);
    if (error < best_error) {
      best_error = error;
      best = coefficients;
    }
  }
  return best;
}

}  // namespace bitbudget
