#include <doctest/doctest.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <numeric>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

const std::string chirp = R"(
input = [{name = 'x', type = 'u10', step = '2^-10'}]
output = [{name = 'y', formula = 'sin(20 * x^2)'}]
goal = {max_error = 1e-3, metric = 'rms', cost = 'bits', approximators = ['piecewise-polynomial']}
approximator.piecewise-polynomial = {layout = 'uneven', degree = 1})";

std::vector<double> all_results(const Design& design) {
  Columns inputs{std::vector<double>(1024)};
  std::iota(inputs[0].begin(), inputs[0].end(), 0);
  return run(design.proven.kernel, inputs)[0];
}

}  // namespace

TEST_CASE("the rms error is the weighted one, and a weight saves bits") {
  const Design even = fit(chirp);
  const Design weighted = fit(chirp, {"goal.weight=exp(-12 * x)"});
  const std::vector<double> results = all_results(weighted);
  double squares = 0;
  double total = 0;
  for (int code = 0; code < 1024; ++code) {
    const double x = code / 1024.0;
    squares += std::exp(-12 * x) * std::pow(results[code] - std::sin(20 * x * x), 2);
    total += std::exp(-12 * x);
  }
  CHECK(weighted.accuracy.error[0] == doctest::Approx(std::sqrt(squares / total)).scale(0));
  CHECK(weighted.accuracy.error[0] <= 1e-3);
  CHECK(footprint(weighted.proven).table_bits() < 0.7 * footprint(even.proven).table_bits());
  CHECK(parse_design(save_design(weighted), "saved").accuracy.is_rms);
}

TEST_CASE("a weight must suit its metric") {
  check_refusal([] { fit(chirp, {"goal.weight=x - 0.5"}); }, {"weight", "negative"});
  check_refusal([] { fit(chirp, {"goal.weight=x", "goal.metric=max"}); }, {"weight", "rms"});
}

TEST_CASE("an angle that drops by a turn costs no more than a line") {
  for (const std::string port :
       {"type = 'u16', step = 0.01", "type = 'u16', step = '360 / 65536'", "type = 'f32'"}) {
    const Design design =
        fit("input = [{name = 'x', type = 'u10'}]\noutput = [{name = 'y', modulo = 360, " + port +
            ", formula = '(200 + x / 2) - 360 * floor((200 + x / 2) / 360)'}]\n"
            "goal = {max_error = 0.05, cost = 'bits', approximators = ['lookup-table']}");
    const Port& output = design.proven.kernel.outputs[0];
    const std::vector<double> results = all_results(design);
    INFO(port);
    CHECK(footprint(design.proven).table_bits() < 64);
    for (const int code : {0, 319, 320, 321, 1023}) {
      CHECK(Interval{0, 360}.contains(output.real(results[code])));
      CHECK(std::abs(std::remainder(output.real(results[code]) - 200 - code / 2.0, 360)) <= 0.05);
    }
  }
}

}  // namespace bitbudget::testing
