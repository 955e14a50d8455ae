#include <doctest/doctest.h>

#include <bitbudget/grid.hpp>
#include <cmath>

#include "support/fitting.hpp"

namespace bitbudget::testing {
namespace {

/// A staircase for y = x on [0, 1], whose error is twice the tolerance and whose guess at its own
/// size is a third too low. The optimizer may trust neither.
class Staircase final : public Approximator {
 public:
  explicit Staircase(const Problem& problem) : axis_(problem.axes().front()) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {Parameter::tolerance("tolerance", {1e-5, 1})};
  }
  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    return {{0.17 / point[0], 20}};
  }
  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    const Grid grid(axis_, std::llround(std::ceil(0.25 / point[0])));
    std::vector<std::int64_t> values(grid.cells());
    for (std::int64_t i = 0; i < grid.cells(); ++i) values[i] = ((2 * i + 1) << 19) / grid.cells();
    return {{{builder.table("steps", "", values, 20)[grid.locate(inputs[0], 0).cell], 20}},
            {grid.edges()},
            0,
            {{"steps", static_cast<double>(grid.cells())}}};
  }

 private:
  Axis axis_;
};

Contestant staircase_for(const std::string& goal) {
  Registry plugins = Registry::standard();
  plugins.add({.approximators = {{"staircase",
                                  "",
                                  {{"tolerance", Option::Type::parameter}},
                                  [](const Problem& problem, const Settings&) {
                                    return std::make_unique<Staircase>(problem);
                                  }}}},
              "test");
  return Optimizer(
             scenario_of(
                 "input = [{name = 'x', range = [0, 1]}]\noutput = [{name = 'y', formula = 'x'}]\n"
                 "goal = {cost = 'bits', approximators = ['staircase'], " +
                 goal + "}"),
             plugins)
      .fit()
      .contestants.front();
}

}  // namespace

TEST_CASE("a tolerance is bracketed toward an error limit") {
  const Contestant winner = staircase_for("max_error = 1e-3");
  REQUIRE(winner.reached);
  CHECK(number_of(winner.design->parameters, "steps") <= 1.04 * 500);
  CHECK(winner.builds <= 6);
}

TEST_CASE("a tolerance is bracketed toward a budget") {
  const Contestant winner = staircase_for("budget = '10000 bit'");
  REQUIRE(winner.reached);
  CHECK(winner.cost <= 10000);
  CHECK(number_of(winner.design->parameters, "steps") >= 0.98 * 500);
}

}  // namespace bitbudget::testing
