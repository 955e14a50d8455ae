#include <doctest/doctest.h>

#include <algorithm>
#include <bitbudget/balance.hpp>
#include <cmath>
#include <random>

#include "support/balance_problems.hpp"

namespace bitbudget::testing {
namespace {

using Bound = BalanceProblem::Bound;
using Values = std::vector<double>;

doctest::Approx near(double value, double share = 1e-6) {
  return doctest::Approx(value).epsilon(share).scale(0);
}

void check_values(const Balance& found, const Values& wanted) {
  CHECK(found.feasible);
  for (std::size_t i = 0; i < wanted.size(); ++i) CHECK(found.values[i] == near(wanted[i]));
}

TEST_CASE("both directions find the paper's optimum, where all gains are equal") {
  for (int threshold_bits = 8; threshold_bits <= 32; ++threshold_bits) {
    CAPTURE(threshold_bits);
    const Values optimum = spline_optimum(threshold_bits);
    const BalanceProblem spline = spline_problem(Bound::cost, 0);
    for (const Balance& found : {balance(spline_problem(Bound::cost, spline.cost(optimum))),
                                 balance(spline_problem(Bound::error, spline.error(optimum)))}) {
      check_values(found, optimum);
      for (const double gain : found.marginal_gain)
        CHECK(gain == near(found.marginal_gain[0], 1e-5));
      CHECK(found.evaluations < 200);
    }
  }
}

TEST_CASE("the paper's example comes out as printed") {
  const Balance found = balance(spline_problem(Bound::cost, 708.45));
  CHECK(found.values[0] == near(16.54, 1e-3));
  CHECK(found.values[4] == near(16, 1e-3));
  CHECK(found.error == near(2.213e-3, 1e-3));
}

TEST_CASE("the start does not matter, and nothing is asked outside the ranges") {
  std::mt19937 random(1);
  for (const BalanceProblem& plain :
       {spline_problem(Bound::cost, 708), spline_problem(Bound::error, 1e-5),
        kohonen_problem(Bound::cost, 1e6), kohonen_problem(Bound::error, 0.5)}) {
    const Values wanted = balance(plain).values;
    bool inside = true;
    BalanceProblem problem = plain;
    problem.error = [&](const Values& c) {
      for (std::size_t i = 0; i < c.size(); ++i) inside &= plain.unknowns[i].range.contains(c[i]);
      return plain.error(c);
    };
    for (int trial = 0; trial < 100; ++trial) {
      for (auto& unknown : problem.unknowns) {
        unknown.start = unknown.range.low + unknown.range.width() * double(random() % 9) / 8;
      }
      check_values(balance(problem), wanted);
    }
    CHECK(inside);
  }
}

TEST_CASE("an unknown at a bound, or a pinned one, drops out") {
  BalanceProblem problem = spline_problem(Bound::cost, 708);
  problem.unknowns[0].range = {16, 16};
  problem.unknowns[4].range = {1, 12};
  const double middle_bits = (708.0 - 12) / 16 / 3;
  const Balance found = balance(problem);
  check_values(found, {16, middle_bits - 1, middle_bits, middle_bits + 1, 12});
  CHECK(found.values[0] == 16);
  CHECK(found.marginal_gain[4] > found.marginal_gain[1]);
}

TEST_CASE("with nothing to choose, the limit is only checked") {
  BalanceProblem problem = spline_problem(Bound::cost, 8 * 48 + 16);
  for (auto& unknown : problem.unknowns) unknown.range = {unknown.start, unknown.start};
  CHECK(balance(problem).feasible);
  problem.limit -= 1;
  CHECK_FALSE(balance(problem).feasible);
}

TEST_CASE("a limit out of reach, or met by anything, ends at a corner") {
  const Values least{2, 1, 1, 1};
  const Values most{256, 32, 32, 32};
  for (const double limit : {0.0, 1e-9}) {
    const Balance poor = balance(kohonen_problem(Bound::cost, limit));
    const Balance strict = balance(kohonen_problem(Bound::error, limit));
    CHECK_FALSE(poor.feasible);
    CHECK_FALSE(strict.feasible);
    CHECK(poor.values == least);
    CHECK(strict.values == most);
  }
  check_values(balance(kohonen_problem(Bound::cost, 1e30)), most);
  check_values(balance(kohonen_problem(Bound::error, 1e30)), least);
}

TEST_CASE("what is free goes to its top, and what is useless to its bottom") {
  for (const Bound bound : {Bound::cost, Bound::error}) {
    const Balance found = balance({
        .unknowns = {{{1, 1000}, 5, true}, {{1, 20}, 8}, {{2, 20}, 8}},
        .error = [](const Values& c) { return 1 / c[0] + std::exp2(-c[1]); },
        .cost = [](const Values& c) { return c[0] + c[2]; },
        .bound = bound,
        .limit = bound == Bound::cost ? 102 : 0.01 + std::exp2(-20),
    });
    check_values(found, {100, 20, 2});
    CHECK(found.marginal_gain[1] == 0);
    CHECK(found.marginal_gain[2] == 0);
  }
}

TEST_CASE("a count stops where more of it would raise the error") {
  const Balance found = balance({
      .unknowns = {{{1, 1e6}, 5, true}, {{1, 10}, 8}},
      .error = [](const Values& c) { return 1 / c[0] + c[0] * std::exp2(-c[1]); },
      .cost = [](const Values& c) { return c[0] * c[1]; },
      .limit = 1e9,
  });
  CHECK(found.values[0] == near(32, 1e-3));
  CHECK(found.values[1] == 10);
}

TEST_CASE("a cost in whole blocks does as well as the bits that fill them") {
  for (const double block : {64.0, 1024.0, 18432.0}) {
    for (const double blocks : {1.0, 2.0, 7.0}) {
      CAPTURE(block);
      CAPTURE(blocks);
      BalanceProblem problem = spline_problem(Bound::cost, block * blocks);
      const double least_error = balance(problem).error;
      problem.cost = [bits = problem.cost, block](const Values& c) {
        return std::ceil(bits(c) / block);
      };
      problem.limit = blocks;
      const Balance within_budget = balance(problem);
      CHECK(within_budget.feasible);
      CHECK(within_budget.error == near(least_error, 0.01));

      problem.bound = Bound::error;
      problem.limit = least_error * 1.05;
      const Balance within_error = balance(problem);
      CHECK(within_error.feasible);
      CHECK(within_error.cost == blocks);
    }
  }
}

TEST_CASE("the larger of two errors is brought to the limit in both") {
  const Balance found = balance({
      .unknowns = {{{1, 30}, 20}, {{1, 30}, 3}},
      .error = [](const Values& c) { return std::max(std::exp2(-c[0]), 4 * std::exp2(-c[1])); },
      .cost = [](const Values& c) { return c[0] + 3 * c[1]; },
      .bound = Bound::error,
      .limit = std::exp2(-10),
  });
  CHECK(found.feasible);
  CHECK(found.cost == near(46, 1e-3));
}

TEST_CASE("a model that gives NaN or zero gives no NaN back") {
  for (const double level : {std::nan(""), 0.0, HUGE_VAL}) {
    BalanceProblem problem = spline_problem(Bound::error, 1e-3);
    problem.error = [level](const Values&) { return level; };
    const Balance found = balance(problem);
    CHECK(found.feasible == (level == 0));
    for (const double value : found.values) CHECK(std::isfinite(value));
    for (const double gain : found.marginal_gain) CHECK(std::isfinite(gain));
  }
}

}  // namespace
}  // namespace bitbudget::testing
