#include "projection.hpp"

#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <numeric>

namespace bitbudget::mixture {
namespace {

constexpr int kPowerSteps = 5;
constexpr float kResidualShare = 0.5F;
constexpr float kRidge = 0.5F;

/// Gram-Schmidt on the rows of a matrix. A row that adds nothing becomes zero.
void orthonormalize(std::span<float> matrix, std::size_t length) {
  const auto dot = [length](const float* a, const float* b) {
    return std::inner_product(a, a + length, b, 0.0);
  };
  for (std::size_t first = 0; first < matrix.size(); first += length) {
    float* row = &matrix[first];
    const double before = dot(row, row);
    for (const float* earlier = matrix.data(); earlier != row; earlier += length) {
      const auto overlap = static_cast<float>(dot(row, earlier));
      for (std::size_t i = 0; i < length; ++i) row[i] -= overlap * earlier[i];
    }
    const double after = dot(row, row);
    const auto factor = static_cast<float>(after > 1e-10 * before ? 1 / std::sqrt(after) : 0);
    for (std::size_t i = 0; i < length; ++i) row[i] *= factor;
  }
}

std::vector<float> random_basis(std::size_t count, std::size_t length, Random& random) {
  std::vector<float> basis(count * length);
  for (float& entry : basis) entry = random.normal();
  orthonormalize(basis, length);
  return basis;
}

std::vector<float> product(const ConstMatrix& left, const ConstMatrix& right) {
  std::vector<float> values(left.rows * right.columns);
  multiply(left, right, {values, left.rows, right.columns});
  return values;
}

}  // namespace

std::vector<float> residuals_within_classes(const em::Rows& rows, std::size_t classes) {
  const std::size_t columns = rows.columns;
  std::vector<float> sums(classes * columns);
  std::vector<float> counts(classes);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    ++counts[rows.labels[i]];
    for (std::size_t j = 0; j < columns; ++j) sums[rows.labels[i] * columns + j] += rows.row(i)[j];
  }
  std::vector<float> residuals(rows.values.begin(), rows.values.end());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    for (std::size_t j = 0; j < columns; ++j) {
      residuals[i * columns + j] -= sums[rows.labels[i] * columns + j] / counts[rows.labels[i]];
    }
  }
  return residuals;
}

std::vector<float> initial_projection(const em::Rows& rows, std::size_t classes,
                                      std::size_t dimensions, Random& random) {
  const std::size_t columns = rows.columns;
  const std::size_t count = rows.count();
  const std::vector<float> residuals = residuals_within_classes(rows, classes);
  std::vector<float> drawn_in(rows.values.begin(), rows.values.end());
  for (std::size_t i = 0; i < drawn_in.size(); ++i) {
    drawn_in[i] -= (1 - kResidualShare) * residuals[i];
  }
  const ConstMatrix data{drawn_in, count, columns};
  std::vector<float> basis = random_basis(dimensions, columns, random);
  const auto directions = [&] { return ConstMatrix{basis, dimensions, columns}; };
  for (int step = 0; step < kPowerSteps && dimensions < columns; ++step) {
    const std::vector<float> along = product(data, directions().transposed());
    basis = product(ConstMatrix{along, count, dimensions}.transposed(), data);
    orthonormalize(basis, columns);
  }
  basis =
      product({random_basis(dimensions, dimensions, random), dimensions, dimensions}, directions());

  // Whitens under the scatter within classes plus a ridge: each direction is joined to the
  // residuals along it, and the joined rows are made orthonormal.
  const std::vector<float> along = product({residuals, count, columns}, directions().transposed());
  const double scatter = std::inner_product(along.begin(), along.end(), along.begin(), 1e-6);
  const auto ridge = static_cast<float>(std::sqrt(kRidge * scatter / dimensions));
  const std::size_t length = columns + count;
  std::vector<float> joined(dimensions * length);
  for (std::size_t d = 0; d < dimensions; ++d) {
    for (std::size_t j = 0; j < columns; ++j) joined[d * length + j] = basis[d * columns + j];
    for (std::size_t i = 0; i < count; ++i) {
      joined[d * length + columns + i] = along[i * dimensions + d] / ridge;
    }
  }
  orthonormalize(joined, length);
  std::vector<float> projection(columns * dimensions);
  for (std::size_t i = 0; i < projection.size(); ++i) {
    projection[i] = joined[i % dimensions * length + i / dimensions];
  }
  return projection;
}

}  // namespace bitbudget::mixture
