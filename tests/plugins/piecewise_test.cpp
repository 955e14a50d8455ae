#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/remez.hpp>
#include <cmath>
#include <numeric>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

std::string curve(const std::string& input, const std::string& output, const std::string& goal) {
  return fmt::format(
      "input = [{{name = 'x', {}}}]\noutput = [{{name = 'y', {}}}]\ngoal = {{approximators = "
      "['piecewise-polynomial'], {}}}",
      input, output, goal);
}

std::string pin(const std::string& assignment) {
  return "approximator.piecewise-polynomial." + assignment;
}

double bits(const Design& design) { return footprint(design.proven).table_bits(); }

std::vector<double> all_results(const Design& design, int codes) {
  Columns inputs{std::vector<double>(codes)};
  std::iota(inputs[0].begin(), inputs[0].end(), 0);
  return run(design.proven.kernel, inputs)[0];
}

}  // namespace

TEST_CASE("Remez's exchange finds Chebyshev's answer") {
  std::vector<double> x;
  std::vector<double> wanted;
  for (int i = -500; i <= 500; ++i) {
    x.push_back(i / 500.0);
    wanted.push_back(std::pow(x.back(), 4));
  }
  const PolynomialFit fit = remez(x, wanted, std::vector(x.size(), 1.0), 3, 1);
  CHECK(fit.error == doctest::Approx(0.125).epsilon(1e-3));
  CHECK(fit.coefficients[2] == doctest::Approx(1).epsilon(1e-3));
}

TEST_CASE("every layout holds the limit on every code") {
  const std::string scenario =
      curve("type = 'u11', step = '2^-11'",
            "type = 'i16', step = 1e-4, formula = 'exp(x) * cos(4 * x)'", "max_error = 1e-3");
  for (const std::string layout :
       {"single", "single-loop", "single-ends", "even", "spline", "spline-residuals",
        "spline-differences", "uneven", "uneven-differences", "uneven-bisection"}) {
    for (int degree = 1; degree <= (layout.starts_with("single") ? 1 : 3); ++degree) {
      std::vector<std::string> pins{pin("layout=" + layout)};
      if (!layout.starts_with("single")) pins.push_back(pin(fmt::format("degree={}", degree)));
      INFO(layout, " of degree ", degree);
      const std::vector<double> results = all_results(fit(scenario, pins), 2048);
      double worst = 0;
      for (int code = 0; code < 2048; ++code)
        worst = std::max(worst, std::abs(results[code] * 1e-4 -
                                         std::exp(code / 2048.0) * std::cos(code / 512.0)));
      CHECK(worst <= 1e-3);
    }
  }
}

TEST_CASE("shared coefficients, residuals and differences each shrink a table") {
  const std::string scenario =
      curve("range = [0, 2]", "formula = 'atan(x + 0.1)'", "max_error = 2e-5, cost = 'bits'");
  const auto size = [&](const std::string& layout) {
    return bits(fit(scenario, {pin("layout=" + layout), pin("degree=1")}));
  };
  CHECK(size("spline") < 0.8 * size("even"));
  CHECK(size("spline-residuals") < 0.7 * size("spline"));
  CHECK(size("spline-differences") < 0.7 * size("spline-residuals"));
}

TEST_CASE("uneven segments follow a root down to zero") {
  const Design design = fit(curve("type = 'f64', range = [0, 1]", "formula = 'x^0.6'",
                                  "max_error = 1e-4, cost = 'bits'"));
  CHECK(bits(design) < 1000);
  for (const double x : {0.0, 1e-9, 1e-6, 1e-3, 0.5})
    CHECK(std::abs(run(design.proven.kernel, {{x}})[0][0] - std::pow(x, 0.6)) <= 1e-4);
}

TEST_CASE("a budget is kept, and more of it errs less") {
  double before = HUGE_VAL;
  for (const int budget : {40, 80, 160}) {
    const Design design = fit(curve("type = 'u12', step = '2^-10'", "formula = 'log(1 + x)'",
                                    fmt::format("budget = '{} bit', cost = 'bits'", budget)));
    CHECK(bits(design) <= budget);
    CHECK(design.accuracy.error[0] < before / 2);
    before = design.accuracy.error[0];
  }
}

TEST_CASE("a flat curve stays monotonic, with its ends exact") {
  const Design design = fit(curve("type = 'u9'",
                                  "type = 'u10', formula = '1023 * (x / 511)^3.3', monotonic = "
                                  "'rising', exact = [[0, 0], [511, 1023]]",
                                  "max_error = 1.5"));
  const std::vector<double> results = all_results(design, 512);
  CHECK(std::is_sorted(results.begin(), results.end()));
  CHECK(results.front() == 0);
  CHECK(results.back() == 1023);
}

TEST_CASE("a spline of degree 5 is refused") {
  check_refusal(
      [] {
        fit(curve("range = [0, 1]", "formula = 'x'", "max_error = 0.1"),
            {pin("layout=spline"), pin("degree=5")});
      },
      {"do not go together"});
}

}  // namespace bitbudget::testing
