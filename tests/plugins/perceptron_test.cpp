#include <doctest/doctest.h>

#include <bitbudget/footprint.hpp>
#include <cmath>

#include "support/classifier_subject.hpp"

namespace bitbudget::testing {
namespace {

const std::string surfaces = R"(
input = [{name = 'x', range = [-1, 2]}, {name = 'y', type = 'u8', step = 0.01}]
output = [{name = 'ridge', formula = 'abs(x - y)'}, {name = 'far', formula = '1000 + x * y / 4'}]
goal = {max_error = 0.1, cost = 'bits', approximators = ['perceptron']}
approximator.perceptron = {layers = '1', weight_bits = 6, output_bits = 6})";

}  // namespace

TEST_CASE("a perceptron of either depth nears the Bayes rate, whatever its features' scales") {
  const Source scaled_corners = [](int label, Random& random) {
    const std::vector<float> row = corners(label, random);
    return std::vector{row[0] * 1e-6F, 5e4F + 300 * row[1], row[2]};
  };
  for (const double layers : {0, 1}) {
    ClassifierSubject subject("perceptron", draw(scaled_corners, "f32", 2, 1500),
                              {{"layers", layers}, {"units", 12}});
    CHECK(subject.accuracy() > kBayesOnCorners - 0.04);
  }
}

TEST_CASE("a perceptron keeps to its tables and to 32 bits at the narrowest and widest weights") {
  for (const double bits : {1, 8}) {
    ClassifierSubject subject(
        "perceptron", draw(corners, "f32", 2, 1500),
        {{"weight_bits", bits}, {"second_bits", bits}, {"output_bits", bits}});
    CHECK(subject.accuracy() > 0.8);
  }
}

TEST_CASE("a perceptron gives a category's levels no order") {
  const Source parity = [](int label, Random& random) {
    return std::vector{static_cast<float>(2 * random.below(12) + label), random.normal()};
  };
  Dataset data = draw(parity, "f32", 2, 300);
  data.features.entries[0].categories.resize(24);
  // Along one ordered axis, eight units could not change sign 23 times.
  CHECK(ClassifierSubject("perceptron", data, {{"layers", 1}, {"units", 8}}).accuracy() == 1);
}

TEST_CASE("a perceptron's integer probabilities have the log loss of the trained network") {
  Dataset data = draw(corners, "f32", 2, 1500);
  data.probabilities = true;
  ClassifierSubject subject("perceptron", data, {{"units", 8}, {"second_units", 8}});
  CHECK(subject.accuracy(Stage::polished) > kBayesOnCorners - 0.04);
  double loss = 0;
  for (std::size_t row = 0; row < data.held_out; ++row) {
    CHECK(std::abs(subject.outputs[1][row] + subject.outputs[2][row] - 0x1p15) <= 1);
    loss -= std::log(subject.outputs[1 + subject.label(row)][row] * 0x1p-15);
  }
  CHECK(std::abs(loss / data.held_out - subject.decision.log_loss) < 0.01);
}

TEST_CASE("a perceptron approximates two outputs, one of them far from zero") {
  const Design design = fit(surfaces);
  const Columns found = run(design.proven.kernel, {{0.5}, {150}});
  CHECK(std::abs(found[0][0] - 1) <= 0.1);
  CHECK(std::abs(found[1][0] - 1000.1875) <= 0.1);
  CHECK(footprint(design.proven).table_bits() < 600);
  CHECK(std::ranges::all_of(design.proven.ranges,
                            [](CodeRange range) { return bits_needed(range) <= 32; }));
}

}  // namespace bitbudget::testing
