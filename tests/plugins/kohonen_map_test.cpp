#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bitbudget/footprint.hpp>
#include <cmath>
#include <fstream>
#include <sstream>

#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

const std::string bowl = R"(
input = [{name = 'x', range = [-1, 1]}, {name = 'y', range = [-1, 1]}]
output = [{name = 'z', formula = 'x^2 + y^2'}]
goal = {max_error = 1000, cost = 'bits', approximators = ['kohonen-map']})";

std::string puma_paper() {
  std::ostringstream text;
  text << std::ifstream(SOURCE_DIR "/scenarios/large/puma_paper.toml").rdbuf();
  return text.str();
}

/// Pins everything: these, or else ample widths and plain training.
std::vector<std::string> pinned(const std::vector<std::string>& pins) {
  std::vector<std::string> all{"centres=lattice", "counts=per-axis", "ranges=group", "polish=none",
                               "centre_bits=20",  "value_bits=20",   "slope_bits=20"};
  all.insert(all.end(), pins.begin(), pins.end());
  for (std::string& pin : all) pin.insert(0, "approximator.kohonen-map.");
  all.emplace_back("goal.max_error=1000");
  return all;
}

double error_of(const std::string& toml, const std::vector<std::string>& pins) {
  return fit(toml, pinned(pins)).accuracy.error[0];
}

doctest::Approx within(double share, double value) {
  return doctest::Approx(value).epsilon(share).scale(0);
}

}  // namespace

TEST_CASE("a trained map has the tangents' error, and the polish halves it") {
  const double tangents = 1.0 / (12 * 12) + 1.0 / (6 * 6);
  CHECK(error_of(bowl, {"neurons=[12, 6]"}) == within(0.05, tangents));
  CHECK(error_of(bowl, {"neurons=[12, 6]", "polish=minimax"}) == within(0.02, tangents / 2));
}

TEST_CASE("learned centres settle near the lattice, and are paid for") {
  const Design design = fit(bowl, pinned({"neurons=10", "centres=learned", "centre_bits=12"}));
  CHECK(design.accuracy.error[0] == within(0.15, 0.02));
  CHECK(footprint(design.proven).table_bits() == 100 * (2 * 12 + 3 * 20));
}

TEST_CASE("a range per entry takes a trend off the tables, and is paid for") {
  const std::string tilted = R"(
input = [{name = 'x', range = [-1, 1]}]
output = [{name = 'y', formula = 'x^2 + 50 * x'}, {name = 'z', formula = '300 - x^2'}]
goal = {max_error = 1000, cost = 'bits', approximators = ['kohonen-map']})";
  const Design group = fit(tilted, pinned({"neurons=16", "slope_bits=4"}));
  const Design entry = fit(tilted, pinned({"neurons=16", "slope_bits=4", "ranges=entry"}));
  CHECK(entry.accuracy.error[1] < group.accuracy.error[1] / 4);
  CHECK(footprint(group.proven).table_bits() == 2 * 16 * 24);
  CHECK(footprint(entry.proven).table_bits() > 2 * 16 * 24);
}

TEST_CASE("a map is exact on a plane of four small integers, down to one code per cell") {
  const std::string plane = R"(
input = [{name = 'a', type = 'u1'}, {name = 'b', type = 'u2'}, {name = 'c', type = 'i3'},
         {name = 'd', type = 'u4', range = [2, 12]}]
output = [{name = 'y', type = 'i8', formula = 'a - 2 * b + 3 * c + d'}]
goal = {max_error = 1000, cost = 'bits', approximators = ['kohonen-map']})";
  for (const std::string neurons : {"neurons=1", "neurons=[2, 3, 5, 11]"}) {
    INFO(neurons);
    CHECK(error_of(plane, {neurons, "polish=minimax", "ranges=entry"}) == 0);
    CHECK(error_of(plane, {neurons, "centres=learned"}) == 0);
  }
}

TEST_CASE("the plan for the paper's design has its count of neurons, and bounds a real map") {
  const Plan paper = Optimizer(scenario_of(puma_paper()), registry()).plan().at(0);
  CHECK(number_of(paper.parameters, "neurons") == within(0.1, 39.6));

  const auto pins = pinned({"centres=learned", "counts=one", "neurons=12"});
  const double bound = Optimizer(scenario_of(puma_paper(), pins), registry()).plan().at(0).error;
  const double error = fit(puma_paper(), pins).accuracy.error[0];
  CHECK(error <= bound);
  CHECK(error > 0.8 * bound);
}

TEST_CASE("the polish lowers an arm's miss by a quarter or more") {
  CHECK(error_of(puma_paper(), {"neurons=6", "polish=minimax"}) <
        0.75 * error_of(puma_paper(), {"neurons=6"}));
}

TEST_CASE("the map refuses to polish learned centres") {
  check_refusal(
      [] {
        error_of(bowl, {"centres=learned", "polish=minimax"});
      },
      {"do not go together"});
}

}  // namespace bitbudget::testing
