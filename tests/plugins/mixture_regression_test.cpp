#include <doctest/doctest.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

const std::string bump = R"(
input = [{name = 'x', range = [-1, 2]}, {name = 'y', type = 'u8', step = 0.01}]
output = [{name = 'z', formula = 'exp(-x^2 - (y - 1)^2)'}]
goal = {max_error = 0.01, cost = 'bits', approximators = ['mixture-transform']})";

}  // namespace

TEST_CASE("linear outputs over densities and over posteriors approximate a function") {
  for (const std::string outputs : {"density", "posterior"}) {
    const Design design = fit(bump, {"approximator.mixture-transform.outputs=" + outputs});
    CHECK(std::abs(run(design.proven.kernel, {{0.5}, {150}})[0][0] - std::exp(-0.5)) <= 0.01);
    CHECK(footprint(design.proven).table_bits() < 1000);
  }
}

TEST_CASE("a classifier's parameter is refused for a function") {
  check_refusal([] { fit(bump, {"approximator.mixture-transform.layers=2"}); },
                {"layers", "does not apply"});
}

}  // namespace bitbudget::testing
