#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bitbudget/interpreter.hpp>
#include <cmath>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

const char* const kTwoBytes = "{name='x', type='u8'}, {name='y', type='u8'}";

std::string map(const std::string& inputs, const std::string& outputs, double limit,
                const std::string& pins) {
  return fmt::format(
      "input = [{}]\noutput = [{}]\napproximator.piecewise-polynomial = {{{}}}\n"
      "goal = {{approximators = ['piecewise-polynomial'], max_error = {}}}",
      inputs, outputs, pins, limit);
}

std::string unit_inputs(int count) {
  std::string list;
  for (int i = 0; i < count; ++i)
    list += fmt::format("{}{{name='x{}', range=[0, 1]}}", i == 0 ? "" : ", ", i);
  return list;
}

}  // namespace

TEST_CASE("a tensor spline of one cell holds a polynomial of its degree") {
  for (int degree = 1; degree <= 3; ++degree) {
    CAPTURE(degree);
    const Design design =
        fit(map(kTwoBytes,
                fmt::format("{{name='a', formula='(x * y / 65536)^{0} + x / 256'}}, "
                            "{{name='b', formula='(y / 256)^{0} - x / 100 - 40'}}",
                            degree),
                1e-3, fmt::format("degree={}, cells=1, value_bits=16", degree)));
    CHECK(table_of(design, "coefficients").values.size() == 2 * (degree + 1) * (degree + 1));
    const Columns results = run(design.proven.kernel, {{200}, {90}});
    CHECK(std::abs(results[0][0] - std::pow(18000 / 65536.0, degree) - 200 / 256.0) <= 1e-3);
    CHECK(std::abs(results[1][0] - std::pow(90 / 256.0, degree) + 42) <= 1e-3);
  }
}

TEST_CASE("uneven cells put their knots on the kinks") {
  const Design design = fit(map(kTwoBytes, "{name='z', formula='abs(x - 40) + abs(y - 200)'}", 0.2,
                                "layout='uneven', cells=2, value_bits=12"));
  CHECK(table_of(design, "x_lengths").values == std::vector<std::int64_t>{40, 216});
  CHECK(table_of(design, "y_lengths").values == std::vector<std::int64_t>{200, 56});
}

TEST_CASE("a tensor spline keeps a constant exact") {
  const Design design = fit(map(kTwoBytes, "{name='z', type='u8', formula='91 + 0 * x * y'}", 0.4,
                                "degree=3, cells=2, value_bits=1"));
  CHECK(run(design.proven.kernel, {{0, 77, 255}, {255, 13, 0}})[0] == std::vector(3, 91.0));
}

TEST_CASE("a tensor spline takes four inputs, with its own cells for each") {
  const Design design = fit(map(unit_inputs(4), "{name='z', formula='exp(x0) * x1 + x2 * x3^2'}",
                                0.01, "degree=2, cells=[3, 1, 1, 1], value_bits=11"));
  CHECK(table_of(design, "coefficients").values.size() == 5 * 3 * 3 * 3);
  const double result = run(design.proven.kernel, {{0.4}, {0.7}, {0.9}, {0.5}})[0][0];
  CHECK(std::abs(result - std::exp(0.4) * 0.7 - 0.225) <= 0.01);
}

TEST_CASE("with six inputs the grids decline, and the mixture fits") {
  const std::string scenario = fmt::format(
      "input = [{}]\noutput = [{{name='z', formula='x0 * x1 + x2 * x3 + x4 * x5'}}]\n"
      "goal = {{max_error = 1, approximators = 'mixture-transform'}}\n"
      "approximator.mixture-transform = "
      "{{outputs='posterior', components=24, mean_bits=8, weight_bits=12}}",
      unit_inputs(6));
  for (const std::string name : {"lookup-table", "kohonen-map", "piecewise-polynomial"}) {
    check_refusal([&] { fit(scenario, {"goal.approximators=" + name}); }, {name, "1 to 4 inputs"});
  }
  const Design design = fit(scenario);
  CHECK(std::abs(run(design.proven.kernel, Columns(6, {0.9}))[0][0] - 2.43) <= 1);
}

TEST_CASE("a tolerance is refused for two inputs") {
  check_refusal([] { fit(map(kTwoBytes, "{name='z', formula='x * y'}", 1, "tolerance=1")); },
                {"tolerance", "does not apply"});
}

}  // namespace bitbudget::testing
