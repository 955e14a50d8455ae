#include <doctest/doctest.h>

#include <string>

#include "support/fitting.hpp"

namespace bitbudget::testing {
namespace {

Design fit_series(const std::string& ports, const std::string& limit,
                  const std::string& widths = "per-coefficient") {
  return fit(ports + "\ngoal = {cost = 'bits', approximators = ['chebyshev-series'], max_error = " +
                 limit + "}",
             {"approximator.chebyshev-series.widths=" + widths});
}

}  // namespace

TEST_CASE("a Chebyshev series stores only the terms on the way to those that it needs") {
  // 1, T1(x), T2(x) and T2(x) T1(y), and then 1 and T1(y).
  const std::string ports = R"(
input = [{name = 'x', range = [-1, 1]}, {name = 'y', range = [-1, 1]}]
output = [{name = 'a', formula = '3 + x - (2 * x^2 - 1) * y'}, {name = 'b', formula = '5 - y'}])";
  for (const char* widths : {"per-coefficient", "per-degree"}) {
    const Design design = fit_series(ports, "1e-3", widths);
    CHECK(design.accuracy.error[0] <= 1e-3);
    CHECK(design.accuracy.error[1] <= 1e-3);
    CHECK(table_of(design, "terms").values.size() <= 6 * 18);
  }
}

TEST_CASE("a Chebyshev series keeps a limit that needs long products") {
  const Design design = fit_series(
      "input = [{name = 'x', range = [0, 1]}]\noutput = [{name = 'y', formula = 'exp(x)'}]",
      "2e-6");
  CHECK(design.accuracy.error[0] <= 2e-6);
  CHECK(table_of(design, "terms").values.size() <= 128);
}

TEST_CASE("a Chebyshev series leaves room for the rounding of integer ports") {
  const Design design = fit_series(R"(
input = [{name = 'x', type = 'u8', range = [0, 100]}, {name = 'y', type = 'u6'}]
output = [{name = 'z', type = 'i16', formula = '900 * sin(x / 40 + y / 50)'}])",
                                   "1");
  CHECK(design.accuracy.error[0] <= 1);
}

TEST_CASE("a Chebyshev series gives up at a kink") {
  CHECK_THROWS(fit_series(
      "input = [{name = 'x', range = [0, 1]}]\noutput = [{name = 'y', formula = 'abs(x - 0.3)'}]",
      "1e-4"));
}

}  // namespace bitbudget::testing
