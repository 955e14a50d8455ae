#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bitbudget/classes.hpp>
#include <bitbudget/descent.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <map>

#include "support/classifier_subject.hpp"
#include "support/fitting.hpp"

namespace bitbudget::testing {
namespace {

struct Subject : ClassifierSubject {
  Subject(Dataset data, const Pins& pins)
      : ClassifierSubject("mixture-transform", std::move(data), pins) {}
};

/// Four classes, each with three of twelve bits set. One bit in ten is flipped.
std::vector<float> noisy_bits(int label, Random& random) {
  std::vector<float> bits(12);
  for (int i = 0; i < 12; ++i) bits[i] = (i / 3 == label) != (random.below(10) == 0) ? 1 : 0;
  return bits;
}

Source changed(const std::function<void(std::vector<float>&)>& change) {
  return [change](int label, Random& random) {
    std::vector<float> row = corners(label, random);
    change(row);
    return row;
  };
}

TEST_CASE("every Gaussian design comes close to Bayes's error on a known mixture") {
  const Dataset data = draw(corners, "f32", 2, 600);
  for (Pins pins :
       std::vector<Pins>{{},
                         {{"family", 1}},
                         {{"ownership", 1}},
                         {{"projection", 1}},
                         {{"training", 1}},
                         {{"training", 1}, {"family", 1}, {"ownership", 1}, {"projection", 1}},
                         {{"layers", 1}},
                         {{"layers", 1}, {"map", 1}}}) {
    pins.insert({{"components", 6}, {"first_components", 6}, {"mean_bits", 5}});
    CHECK(Subject(data, pins).accuracy() > kBayesOnCorners - 0.04);
  }
}

TEST_CASE("the mixture's discrete families learn noisy bits") {
  const Dataset data = draw(noisy_bits, "u8", 4, 400);
  for (const double family : {2, 3}) {
    for (Pins pins :
         std::vector<Pins>{{}, {{"training", 1}}, {{"ownership", 1}}, {{"layers", 1}}}) {
      pins.insert({{"family", family}, {"components", 6}, {"first_components", 6}});
      CHECK(Subject(data, pins).accuracy() > 0.93);
    }
  }
}

TEST_CASE("a mixture's accuracy does not depend on the features' units") {
  const auto accuracy = [](const char* type, std::array<float, 3> scales, float offset) {
    const Source source = changed([&](std::vector<float>& row) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = row[i] * scales[i] + offset;
        if (type[0] != 'f') row[i] = std::round(row[i]);
      }
    });
    return Subject(draw(source, type, 2, 600), {{"components", 4}, {"mean_bits", 5}}).accuracy();
  };
  const auto plain = doctest::Approx(accuracy("f32", {1, 1, 1}, 0)).epsilon(0.012);
  CHECK(accuracy("f32", {1000, 1000, 1000}, 0) == plain);
  CHECK(accuracy("f32", {1e-9F, 1, 1e12F}, 0) == plain);
  CHECK(accuracy("f32", {1, 1, 1}, 10000) == plain);
  CHECK(accuracy("f32", {1, 1, 0}, 5) == plain);
  CHECK(accuracy("i32", {10, 1e8F, 1000}, -50) == plain);
  CHECK(accuracy("u32", {1e8F, 1e8F, 1e8F}, 3e9F) == plain);
}

TEST_CASE("a mixture gives categories no order") {
  // Two components cannot tell odd from even along a line.
  const Source odd_or_even = [](int label, Random& random) {
    return std::vector<float>{random.normal(), static_cast<float>(2 * random.below(3) + label)};
  };
  Dataset data = draw(odd_or_even, "f32", 2, 200);
  data.features.entries[1].categories = {"a", "b", "c", "d", "e", "f"};
  CHECK(Subject(data, {{"components", 2}}).accuracy() == 1);
  CHECK(Subject(data, {{"components", 2}, {"projection", 1}}).accuracy() == 1);
}

TEST_CASE("a mixture copes with degenerate rows") {
  const Source repeated = [](int label, Random&) {
    return std::vector<float>{static_cast<float>(label), 3};
  };
  const Source constant = [](int, Random&) { return std::vector<float>{0, 0}; };
  for (const Pins& pins :
       std::vector<Pins>{{}, {{"family", 1}}, {{"ownership", 1}}, {{"projection", 1}}}) {
    CHECK(Subject(draw(repeated, "u8", 3, 60, 30), pins).accuracy() == 1);
    CHECK(Subject(draw(constant, "f32", 2, 20, 30), pins).accuracy() == 0.5);
  }
  // One row for each class, and more components than rows.
  CHECK(Subject(draw(repeated, "u8", 3, 3, 30), {{"components", 8}}).accuracy() == 1);
}

TEST_CASE("long training of a mixture stays sound when rare features run into the clamp") {
  const Source sparse = [](int label, Random& random) {
    std::vector<float> row(24);
    for (int i = 0; i < 24; ++i) {
      const bool lit = i < 16 ? (i % 4 == label) != (random.below(12) == 0) : random.below(30) == 0;
      row[i] = lit ? 16 : 0;
    }
    return row;
  };
  const Pins pins{{"components", 12}, {"projection", 1}, {"mean_bits", 2}, {"projection_bits", 8}};
  CHECK(Subject(draw(sparse, "u8", 4, 400), pins).accuracy(Stage::polished) > 0.95);
}

TEST_CASE("a mixture copes with 784 features, and with 1000 classes") {
  const Source wide = [](int label, Random& random) {
    std::vector<float> row(784);
    for (int i = 0; i < 784; ++i)
      row[i] = static_cast<float>(random.below(200) + (i % 3 == label ? 55 : 0));
    return row;
  };
  CHECK(Subject(draw(wide, "u8", 3, 90, 90), {{"components", 6}}).accuracy() > 0.95);
  const Source digits = [](int label, Random& random) {
    std::vector<float> row;
    for (const int digit : {label % 10, label / 10 % 10, label / 100})
      row.push_back(digit + random.normal() / 20);
    return row;
  };
  CHECK(Subject(draw(digits, "f32", 1000, 3000), {{"components", 1000}, {"mean_bits", 6}})
            .accuracy() > 0.95);
}

TEST_CASE("a mixture's integer probabilities are those that it was trained to give") {
  Dataset data = draw(noisy_bits, "u8", 4, 400);
  data.probabilities = true;
  for (const Pins& pins :
       std::vector<Pins>{{{"components", 8}},
                         {{"components", 8}, {"family", 1}},
                         {{"components", 8}, {"family", 2}, {"layers", 1}, {"map", 1}}}) {
    Subject subject(data, pins);
    CHECK(subject.accuracy() > 0.93);
    double loss = 0;
    double worst_sum = 0;
    for (std::size_t row = 0; row < data.held_out; ++row) {
      double sum = 0;
      for (int k = 1; k <= 4; ++k) sum += subject.outputs[k][row];
      worst_sum = std::max(worst_sum, std::abs(sum - 0x1p15));
      loss -= std::log((subject.outputs[1 + subject.label(row)][row] + 0.1) / 0x1p15);
    }
    CHECK(worst_sum <= 2);
    CHECK(std::abs(loss / data.held_out - subject.decision.log_loss) < 0.01);
  }
}

TEST_CASE("the transform is the posteriors, or their logarithms") {
  const Dataset data = draw(corners, "f32", 2, 200, 50);
  const Columns plain = Subject(data, {{"components", 5}}).transformed();
  const Columns logarithms = Subject(data, {{"components", 5}, {"map", 1}}).transformed();
  REQUIRE(plain.size() == 5);
  for (std::size_t row = 0; row < data.held_out; ++row) {
    double sum = 0;
    for (std::size_t m = 0; m < plain.size(); ++m) {
      sum += plain[m][row];
      CHECK(std::abs(std::exp(logarithms[m][row]) - plain[m][row]) < 0.008);
    }
    CHECK(sum == doctest::Approx(1).epsilon(1e-3));
  }
}

TEST_CASE("a mixture's figures obey the data processing inequality") {
  Subject subject(draw(noisy_bits, "u8", 4, 400), {{"components", 8}, {"family", 2}});
  CHECK(subject.accuracy(Stage::polished) > 0.93);
  const auto figure = [&](const char* name) {
    return testing::number_of(subject.decision.figures, name);
  };
  CHECK(figure("class_information_before_quantization") > 1.6);
  CHECK(figure("class_information_after_quantization") > 1.6);
  CHECK(figure("class_information_after_quantization") <= figure("descriptive_information"));
  CHECK(figure("descriptive_information") <= std::min(3.0, figure("output_entropy")));
}

TEST_CASE("straight-through descent ends on the levels nearest the optimum") {
  const std::vector<float> optimum{-9, -0.5F, 1.5F};
  Weights weights({0, 1, -1}, Levels::centred(2));
  weights.set_rounding(true);
  for (int step = 1; step <= 200; ++step) {
    for (std::size_t i = 0; i < 3; ++i) weights.gradient()[i] = weights.values()[i] - optimum[i];
    weights.step(0.05F * rate_schedule(step / 200.0));
  }
  CHECK(weights.codes() == std::vector<std::int64_t>{0, 1, 3});
}

TEST_CASE("the softmax loss and its shares match a sum by hand") {
  std::vector<float> scores{0, std::log(3.0F), std::log(4.0F)};
  std::vector<float> credits{1, 1, 0};
  CHECK(softmax_loss(scores, credits) == doctest::Approx(std::log(2.0)));
  CHECK(scores[1] == doctest::Approx(0.375));
  CHECK(credits[1] == doctest::Approx(0.75));
}

TEST_CASE("minibatches deal every row once per pass") {
  Minibatches batches(6, 3, 1);
  std::vector<int> dealt(6);
  for (int batch = 0; batch < 4; ++batch) {
    for (const std::uint32_t row : batches.next()) ++dealt[row];
  }
  CHECK(dealt == std::vector<int>(6, 2));
}

}  // namespace
}  // namespace bitbudget::testing
