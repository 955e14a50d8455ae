#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bitbudget/matrix_product.hpp>
#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>
#include <vector>

namespace bitbudget {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// A matrix with gaps between its rows, or if `turned` between its columns.
template <class Value>
MatrixSpan<Value> view(std::vector<float>& values, std::size_t rows, std::size_t columns,
                       bool turned) {
  if (turned) return {values, rows, columns, 1, rows + 3};
  return {values, rows, columns, columns + 3};
}

std::vector<float> plain_product(const ConstMatrix& left, const ConstMatrix& right,
                                 std::vector<float> values, bool turned, bool adds, bool fused) {
  const MutableMatrix product = view<float>(values, left.rows, right.columns, turned);
  for (std::size_t row = 0; row < left.rows; ++row) {
    for (std::size_t column = 0; column < right.columns; ++column) {
      float sum = adds ? product(row, column) : 0;
      for (std::size_t term = 0; term < left.columns; ++term) {
        sum = fused ? std::fma(left(row, term), right(term, column), sum)
                    : left(row, term) * right(term, column) + sum;
      }
      product(row, column) = sum;
    }
  }
  return values;
}

TEST_CASE("the matrix product has the bits of a plain loop, in every layout") {
  std::mt19937 random(1);
  const auto draw = [&](std::size_t rows, std::size_t columns) {
    std::vector<float> values((rows + 3) * (columns + 3));
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    return values;
  };
  const std::array<std::size_t, 3> shapes[] = {{1, 1, 1},  {12, 16, 64}, {7, 300, 35}, {200, 5, 17},
                                               {6, 9, 16}, {3, 0, 4},    {0, 2, 2}};
  for (const auto& [rows, depth, columns] : shapes) {
    for (int layout = 0; layout < 16; ++layout) {
      const bool turned = (layout & 4) != 0;
      const bool adds = (layout & 8) != 0;
      std::vector<float> left_values = draw(rows, depth);
      std::vector<float> right_values = draw(depth, columns);
      const std::vector<float> before = draw(rows, columns);
      const auto left = view<const float>(left_values, rows, depth, (layout & 1) != 0);
      const auto right = view<const float>(right_values, depth, columns, (layout & 2) != 0);
      std::vector<float> after = before;
      (adds ? multiply_add : multiply)(left, right, view<float>(after, rows, columns, turned));
      CHECK((after == plain_product(left, right, before, turned, adds, true) ||
             after == plain_product(left, right, before, turned, adds, false)));
    }
  }
}

TEST_CASE("skipping zeros changes no bit of a product") {
  std::vector<float> left(20 * 50);
  std::vector<float> right(50 * 75);
  for (std::size_t at = 0; at < left.size(); at += 13) left[at] = std::cos(static_cast<float>(at));
  for (std::size_t at = 0; at < right.size(); ++at) right[at] = std::sin(static_cast<float>(at));
  std::vector<float> dense(20 * 75, 1);
  std::vector<float> sparse = dense;
  multiply_add({left, 20, 50}, {right, 50, 75}, {dense, 20, 75});
  multiply_add_sparse({left, 20, 50}, {right, 50, 75}, {sparse, 20, 75});
  CHECK(sparse == dense);
}

TEST_CASE("the matrix product transposes, and refuses wrong shapes") {
  const std::vector<float> values = {1, 2, 3, 4, 5, 6};
  const ConstMatrix wide{values, 2, 3};
  std::vector<float> product(4);
  multiply(wide, wide.transposed(), {product, 2, 2});
  CHECK(product == std::vector<float>{14, 32, 32, 77});
  CHECK_THROWS_AS(multiply(wide, wide, {product, 2, 2}), std::invalid_argument);
  CHECK_THROWS_AS(multiply(wide.transposed(), wide, {product, 3, 3}), std::invalid_argument);
}

TEST_CASE("the exponential is accurate over its range, and defined beyond it") {
  std::vector<float> inputs;
  for (int step = -87000; step <= 88000; ++step) inputs.push_back(static_cast<float>(step / 1e3));
  std::vector<float> outputs = inputs;
  exponentiate(outputs);
  double worst = 0;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    worst = std::max(std::abs(outputs[at] / std::exp(double{inputs[at]}) - 1), worst);
  }
  CHECK(worst < 2e-7);

  std::vector<float> edges = {-infinity, -88, 0, 89, infinity, std::nanf("")};
  exponentiate(edges);
  CHECK(std::isnan(edges.back()));
  edges.pop_back();
  CHECK(edges == std::vector<float>{0, 0, 1, infinity, infinity});
}

TEST_CASE("softmax neither overflows nor leaves denormals") {
  for (std::size_t size = 4; size < 20; ++size) {
    std::vector<float> values(size, 5000);
    values[0] = -infinity;
    values[1] = 4905;
    const auto equal = static_cast<double>(size - 2);
    CHECK(softmax(values) - 5000 == doctest::Approx(std::log(equal)));
    CHECK(values[0] == 0);
    CHECK(values[1] == 0);
    CHECK(values.back() == doctest::Approx(1 / equal));
  }
}

}  // namespace
}  // namespace bitbudget
