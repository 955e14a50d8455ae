#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <numbers>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

const std::string parabola = R"(
input = [{name = 'x', range = [-1, 1]}]
output = [{name = 'y', formula = 'x^2'}]
goal = {budget = '708 bit', cost = 'bits', approximators = ['spline-network']})";

std::vector<std::string> pinned(int neurons, int w, int t, int weight, int threshold) {
  const std::string table = "approximator.spline-network.";
  return {fmt::format("{}neurons={}", table, neurons),
          fmt::format("{}input_weight_bits={}", table, w),
          fmt::format("{}input_threshold_bits={}", table, t),
          fmt::format("{}output_weight_bits={}", table, weight),
          fmt::format("{}output_threshold_bits={}", table, threshold)};
}

Plan analytic_plan(std::vector<std::string> assignments) {
  assignments.emplace_back("goal.error_model=analytic");
  return Optimizer(scenario_of(parabola, assignments), registry()).plan().at(0);
}

}  // namespace

TEST_CASE("the generic optimizer finds the fixpoint of the paper's iteration (D.11)") {
  for (int threshold_bits = 8; threshold_bits <= 32; ++threshold_bits) {
    double m = 2;
    double weight_bits = 0;
    for (int round = 0; round < 100; ++round) {
      const double g = 1 - 0.5 / (m * m);
      weight_bits = threshold_bits - std::log2(g / 2) + std::log2(4 / m);  // (D.6)
      m = std::cbrt(4 * (std::exp2(threshold_bits) - 0.5) /
                    (6 * std::numbers::ln2 * (weight_bits - 1) * g));
    }
    const double bits = m * (3 * weight_bits - 3) + threshold_bits;
    const Plan plan = analytic_plan({fmt::format("goal.budget={} bit", bits)});
    const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-5); };
    INFO("I_T = ", threshold_bits);
    CHECK(number_of(plan.parameters, "neurons") == near(m));
    CHECK(number_of(plan.parameters, "input_weight_bits") == near(weight_bits - 2));
    CHECK(number_of(plan.parameters, "input_threshold_bits") == near(weight_bits - 1));
    CHECK(number_of(plan.parameters, "output_weight_bits") == near(weight_bits));
    CHECK(number_of(plan.parameters, "output_threshold_bits") == near(threshold_bits));
    CHECK(number_of(plan.marginal_gain, "neurons") /
              number_of(plan.marginal_gain, "output_weight_bits") ==
          near(1));
    CHECK(plan.output_information == near(std::log2(1 / (2 * plan.error))));
  }
}

TEST_CASE("five neurons give the paper's example") {
  const Design design = fit(parabola, pinned(5, 8, 8, 16, 16));
  CHECK(design.accuracy.error[0] == doctest::Approx(0.02).epsilon(0.01).scale(0));
  // With x counted from -1, w = 2.5 and t = 2.5, 1.5, ... are 5 per range and 0, -1, ...
  CHECK(table_of(design, "input_weights").values == std::vector<std::int64_t>(5, 5));
  CHECK(table_of(design, "input_thresholds").values == std::vector<std::int64_t>{0, 1, 2, 3, 4});
  const std::vector<double> knots = run(design.proven.kernel, {{-1, -0.6, -0.2, 0.2, 0.6, 1}})[0];
  CHECK(std::abs(knots[0] - 0.98) < 5e-4);
  const std::vector<double> weights{-0.64, -0.32, 0, 0.32, 0.64};
  for (std::size_t i = 0; i < weights.size(); ++i)
    CHECK(std::abs(knots[i + 1] - knots[i] - weights[i]) < 5e-4);
  CHECK(footprint(design.proven).table_bits() == 5 * (8 + 8 + 16) + 16);
}

TEST_CASE("the paper's 708 bits give less than half its bound") {
  const Design design = fit(parabola);
  CHECK(footprint(design.proven).table_bits() <= 708);
  CHECK(design.accuracy.error[0] < 2.213e-3 / 2);
}

TEST_CASE("the closed form bounds real networks of other functions") {
  for (const std::string formula :
       {"sin(3 * x)", "exp(x)", "1 / (1 + 9 * x^2)", "x^3 - 2 * x + 1"}) {
    for (const std::string direct : {"true", "false"}) {
      std::vector<std::string> assignments = pinned(16, 12, 12, 13, 14);
      assignments.insert(assignments.end(), {"output.0.formula=" + formula,
                                             "approximator.spline-network.direct_input=" + direct});
      INFO(formula, ", direct input ", direct);
      CHECK(fit(parabola, assignments).accuracy.error[0] <= analytic_plan(assignments).error);
    }
  }
}

TEST_CASE("the direct input takes a steep trend off the neurons' weights") {
  std::vector<std::string> assignments = pinned(16, 1, 4, 7, 20);
  assignments.emplace_back("output.0.formula=x^2 + 100 * x");
  const double without = fit(parabola, assignments).accuracy.error[0];
  assignments.emplace_back("approximator.spline-network.direct_input=true");
  CHECK(fit(parabola, assignments).accuracy.error[0] < without / 4);
}

TEST_CASE("the network refuses two inputs, and a pin out of range") {
  check_refusal([] { fit(parabola, {"input=[{name='x', range=[0,1]}, {name='z', range=[0,1]}]"}); },
                {"spline-network", "one input"});
  check_refusal([] { fit(parabola, {"approximator.spline-network.neurons=0"}); },
                {"neurons", "from 1"});
}

}  // namespace bitbudget::testing
