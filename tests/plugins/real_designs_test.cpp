// Fitted designs as users get them: the C against the interpreter, the claims and the formula.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <limits>

#include "support/cortex_m4.hpp"
#include "support/fitting.hpp"
#include "support/random_kernel.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

std::string problem(const std::string& inputs, const std::string& outputs,
                    const std::string& goal) {
  return fmt::format("input = [{}]\noutput = [{}]\ngoal = {{{}}}", inputs, outputs, goal);
}

double at(const Design& design, double x) { return run(design.proven.kernel, {{x}})[0][0]; }

}  // namespace

TEST_CASE("real designs compile to the interpreter's bits, within their estimates") {
  const std::vector<std::string> problems{
      problem("{name='x', range=[-2, 3]}", "{name='y', formula='erf(x)'}", "max_error=1e-3"),
      problem("{name='x', type='f64', range=[1, 9]}", "{name='y', type='f64', formula='log(x)'}",
              "budget='200 B', cost='bits'"),
      problem("{name='x', type='i12', step=0.001}",
              "{name='s', type='i16', step=1e-4, formula='sin(x)'}, {name='c', type='u8', "
              "step=0.01, zero=100, formula='cos(x)'}",
              "max_error=0.01"),
      problem("{name='x', type='u32', range=[1000, 4e9]}",
              "{name='y', type='u16', formula='sqrt(x)'}", "max_error=400"),
      problem("{name='x', type='i16', range=[0, 360], outside='wrap'}",
              "{name='y', type='i8', formula='99 * sin(x * pi / 180)'}", "max_error=2")};
  std::vector<Trial> trials;
  for (const ApproximatorOffer& offer : registry().offers().approximators) {
    for (const std::string& each : problems) {
      std::vector<std::string> assignments{"goal.approximators=" + offer.name,
                                           fmt::format("name=f{}", trials.size())};
      // Gradient descent does not reach such tight worst errors, so it gets a budget instead.
      if (offer.name == "perceptron")
        assignments.emplace_back("goal={approximators='perceptron', budget='60 B', cost='bits'}");
      Design design = fit(each, assignments);
      Columns inputs = random_inputs(design.proven.kernel, trials.size(), 200);
      trials.push_back({std::move(design), std::move(inputs)});
    }
  }
  const std::vector<Columns> compiled = run_compiled(trials);
  const std::vector<CortexM4Run> on_device = run_on_cortex_m4(trials);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const ProvenKernel& proven = trials[i].design.proven;
    INFO(trials[i].design.approximator, " on problem ", i % problems.size());
    CHECK(compiled[i] == run(proven.kernel, trials[i].inputs));
    CHECK(on_device[i].outputs == compiled[i]);
    CHECK(on_device[i].flash_bytes <= footprint(proven).flash_bytes());
    CHECK(on_device[i].instructions <= footprint(proven).instructions);
  }
}

TEST_CASE("the stated error is that of an outside sweep") {
  const Design exact = fit(problem("{name='x', type='u14', step='2^-14'}",
                                   "{name='y', formula='exp(x)'}", "max_error=1e-4"));
  const Design sampled =
      fit(problem("{name='x', range=[0, 1]}", "{name='y', formula='exp(x)'}", "max_error=1e-4"));
  Columns codes(1);
  Columns reals(1);
  for (int code = 0; code < 1 << 14; ++code) {
    codes[0].push_back(code);
    reals[0].push_back(code * 0x1p-14);
  }
  const auto worst = [&](const Columns& results) {
    double error = 0;
    for (std::size_t row = 0; row < reals[0].size(); ++row)
      error = std::max(error, std::abs(results[0][row] - std::exp(reals[0][row])));
    return error;
  };
  CHECK(exact.accuracy.exhaustive);
  CHECK(worst(run(exact.proven.kernel, codes)) ==
        doctest::Approx(exact.accuracy.error[0]).scale(0));
  CHECK_FALSE(sampled.accuracy.exhaustive);
  CHECK(worst(run(sampled.proven.kernel, reals)) <= sampled.accuracy.error[0]);
  CHECK(sampled.accuracy.error[0] <= 1e-4);
}

TEST_CASE("a narrow spike is not stepped over") {
  const Design design =
      fit(problem("{name='x', range=[0, 10]}",
                  "{name='y', formula='exp(-((x - 7.123) / 0.005)^2)'}", "max_error=0.05"));
  CHECK(at(design, 7.123) > 0.95);
}

TEST_CASE("interpolation neither overflows nor drifts") {
  const std::string input = "{name='x', type='i16', range=[0, 1000]}";
  CHECK(at(fit(problem(input, "{name='y', type='i16', formula='60 * x - 30000'}", "max_error=0.5")),
           999) == 29940);
  const Design flat = fit(problem(input, "{name='y', type='u8', formula='37'}", "max_error=0.4"));
  CHECK(flat.accuracy.error[0] == 0);
  CHECK(at(flat, 611) == 37);
}

TEST_CASE("arguments outside the range act as its ends, and NaN as the low one") {
  const Design design =
      fit(problem("{name='x', range=[2, 6]}", "{name='y', formula='x^2'}", "max_error=0.01"));
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double low : {1.999, -1e30, -infinity, std::nan("")})
    CHECK(at(design, low) == at(design, 2));
  for (const double high : {6.001, 1e30, infinity}) CHECK(at(design, high) == at(design, 6));
}

TEST_CASE("axes are not swapped, and each clamps on its own") {
  const Design design =
      fit(problem("{name='x', type='i8', range=[-3, 9]}, {name='y', type='u8', range=[1, 50]}",
                  "{name='z', type='i16', formula='x + 10 * y'}", "max_error=0.5"));
  CHECK(run(design.proven.kernel, {{4, 100, -100, 4}, {7, 7, 20, 255}})[0] ==
        std::vector<double>{74, 79, 197, 504});
}

TEST_CASE("a table of four inputs holds its limit") {
  const Design design =
      fit(problem("{name='a', range=[0, 1]}, {name='b', range=[1, 2]}, {name='c', type='u8'}, "
                  "{name='d', range=[-1, 1]}",
                  "{name='z', formula='a * b + d^2 + c / 255'}", "max_error=0.02"));
  CHECK(std::abs(run(design.proven.kernel, {{0.3}, {1.7}, {51}, {-0.4}})[0][0] - 0.87) <= 0.02);
}

TEST_CASE("poles between the sampled points are found, and sharp peaks are not taken for them") {
  const auto with = [](const std::string& formula) {
    return scenario_of(problem("{name='x', range=[0, 2]}", "{name='y', formula='" + formula + "'}",
                               "max_error=0.1"));
  };
  for (const std::string formula :
       {"tan(x)", "1 / (x - 1 / 3)", "log(abs(x - 0.7001))", "abs(x - 0.9001)^-0.5"}) {
    check_refusal([&] { Optimizer(with(formula), registry()); }, {"pole near x = "});
  }
  for (const std::string formula :
       {"1 / (1e-4 + (x - 0.7)^2)", "-sqrt(abs(x - 0.7))", "floor(x * 3)", "log(x + 1e-9)"}) {
    CHECK_NOTHROW(Optimizer(with(formula), registry()));
  }
}

}  // namespace bitbudget::testing
