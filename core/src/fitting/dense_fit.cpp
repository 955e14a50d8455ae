#include <Eigen/Cholesky>
#include <bitbudget/dense_fit.hpp>
#include <cmath>

namespace bitbudget {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

Eigen::Map<const MatrixXd> as_columns(std::span<const double> values, std::size_t height) {
  return {values.data(), static_cast<Index>(height), static_cast<Index>(values.size() / height)};
}

Eigen::LLT<MatrixXd> factored(std::span<const double> normal, std::size_t size, double ridge) {
  MatrixXd matrix = as_columns(normal, size);
  matrix.diagonal().array() += std::max(ridge, 1e-14) * matrix.diagonal().mean() + 1e-300;
  return matrix.llt();
}

}  // namespace

DenseFit::DenseFit(std::vector<double> basis, std::span<const double> wanted,
                   std::span<const double> allowance, int rounds)
    : basis_(std::move(basis)),
      wanted_(wanted.begin(), wanted.end()),
      right_(basis_.size() / wanted.size()) {
  for (std::size_t row = 0; row < wanted_.size(); ++row) {
    wanted_[row] /= allowance[row];
    for (std::size_t i = 0; i < size(); ++i) basis_[row * size() + i] /= allowance[row];
  }
  const auto factors = as_columns(basis_, size());
  VectorXd weights = VectorXd::Ones(factors.cols());
  for (int round = 0;; ++round) {
    const MatrixXd normal = factors * weights.asDiagonal() * factors.transpose();
    const VectorXd right = factors * weights.cwiseProduct(as_vector(wanted_));
    normal_.assign(normal.data(), normal.data() + normal.size());
    right_.assign(right.begin(), right.end());
    if (round == rounds) return;
    const VectorXd misses =
        (factors.transpose() * as_vector(solution(1e-10)) - as_vector(wanted_)).cwiseAbs();
    // The mean keeps rows where the error changes sign in play: rounding will move those places.
    weights.array() *= misses.array() + misses.mean() / 2 + 1e-300;
    weights /= weights.maxCoeff();
  }
}

std::vector<double> DenseFit::solution(double ridge) const {
  const VectorXd values = factored(normal_, size(), ridge).solve(as_vector(right_));
  return {values.begin(), values.end()};
}

std::vector<double> DenseFit::rounded(std::span<const double> steps, double ridge) const {
  const auto factor = factored(normal_, size(), ridge);
  const MatrixXd& lower = factor.matrixLLT();
  const VectorXd exact = factor.solve(as_vector(right_));
  std::vector<double> values(size());
  for (Index i = exact.size(); i-- > 0;) {
    double pull = 0;
    for (Index j = i + 1; j < exact.size(); ++j) pull += lower(j, i) * (exact[j] - values[j]);
    values[i] = steps[i] * std::round((exact[i] + pull / lower(i, i)) / steps[i]);
  }
  return values;
}

double DenseFit::worst_error(std::span<const double> coefficients) const {
  return (as_columns(basis_, size()).transpose() * as_vector(coefficients) - as_vector(wanted_))
      .cwiseAbs()
      .maxCoeff();
}

}  // namespace bitbudget
