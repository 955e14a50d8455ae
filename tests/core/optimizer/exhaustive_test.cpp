// The search against building every candidate, on problems small enough for that.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/parallel.hpp>
#include <numeric>

#include "measure/function_gauge.hpp"
#include "optimizer/race.hpp"
#include "problem/function_frame.hpp"
#include "support/fitting.hpp"

namespace bitbudget::testing {
namespace {

/// Every point of an approximator up to `tops`, built and measured.
class Census {
 public:
  Census(const std::string& ports, const std::string& name, const std::string& cost,
         const std::vector<double>& tops)
      : scenario_(scenario_of(ports + "\ngoal = {budget = '1 kB'}")),
        target_(registry().target("formula", "").make(scenario_, {})),
        specification_(*target_, scenario_.goal),
        cost_model_(registry().cost_model(cost, "").make()) {
    const ApproximatorOffer& offer = registry().approximator(name, "");
    approximator_ = offer.make(frame_, Settings().checked(offer.options));
    for (Space& space : spaces_of(*approximator_, {}, false)) {
      Columns values;
      for (std::size_t i = 0; i < tops.size(); ++i) {
        Dimension& dimension = space.dimensions[i];
        dimension.range.high = tops[i];
        space.start = dimension.with(space.start, dimension.of(space.start));
        values.emplace_back(static_cast<std::size_t>(tops[i]));
        std::iota(values.back().begin(), values.back().end(), 1);
      }
      branches_.push_back({0, &frame_, approximator_.get(), space, cost_model_.get(),
                           error_model_.get(), error_model_.get()});
      values = all_combinations(values);
      const std::size_t first = trials_.size();
      trials_.resize(first + row_count(values));
      parallel_for(row_count(values), [&](std::size_t row) {
        Point point = space.start;
        for (std::size_t i = 0; i < tops.size(); ++i)
          point = space.dimensions[i].with(point, values[i][row]);
        trials_[first + row] = branches_.back().attempt(point, gauge_, {});
        trials_[first + row].candidate.reset();
      });
    }
  }

  void check(const Demand& demand) const {
    double best = kInfinity;
    for (const Trial& trial : trials_) {
      if (demand.admits(trial)) best = std::min(best, demand.objective(trial));
    }
    Race race({{"only"}}, branches_, demand, gauge_);
    race.run();
    double found = kInfinity;
    for (const Search& search : race.searches()) {
      if (demand.admits(*search.best())) found = std::min(found, demand.objective(*search.best()));
    }
    INFO(fmt::format("limit {}, budget {}", demand.limit.value_or(0), demand.budget.value_or(0)));

    REQUIRE(best < kInfinity);
    CHECK(found <= 1.02 * best);
    CHECK(race.builds(0) <= trials_.size() / 20);
  }

  void check(const std::vector<double>& limits, const std::vector<double>& budgets) const {
    for (const double limit : limits) check({limit, std::nullopt});
    for (const double budget : budgets) check({std::nullopt, budget});
  }

 private:
  Scenario scenario_;
  std::unique_ptr<Target> target_;
  Specification specification_;
  Survey survey_{specification_};
  std::unique_ptr<CostModel> cost_model_;
  FunctionFrame frame_{specification_, survey_, 0, *cost_model_};
  FunctionGauge gauge_{specification_, survey_};

  std::unique_ptr<ErrorModel> error_model_ = registry().error_model("calibrated", "").make();
  std::unique_ptr<Approximator> approximator_;
  std::vector<Branch> branches_;
  std::vector<Trial> trials_;
};

std::string curve(const std::string& formula) {
  return "input = [{name = 'x', type = 'u9', step = '2^-9'}]\n"
         "output = [{name = 'y', formula = '" +
         formula + "'}]";
}

}  // namespace

TEST_CASE("a table of one input ends within 2% of the best") {
  for (const std::string formula : {"exp(2 * x)", "sin(5 * x)", "1 / (x + 0.3)"}) {
    for (const std::string cost : {"bits", "flash"}) {
      INFO(formula, " by ", cost);
      const double code = cost == "bits" ? 0 : 80;
      const double unit = cost == "bits" ? 8 : 1;
      Census(curve(formula), "lookup-table", cost, {20, 160})
          .check({3e-2, 1e-2, 3e-3, 1e-3}, {code + 20 * unit, code + 50 * unit, code + 120 * unit});
    }
  }
}

TEST_CASE("a table of two inputs ends within 2% of the best") {
  Census(
      R"(input = [{name = 'x', type = 'u5', step = '1/32'}, {name = 'y', type = 'u5', step = '1/32'}]
            output = [{name = 'z', formula = 'exp(x) * cos(3 * y)'}])",
      "lookup-table", "bits", {14, 16, 24})
      .check({0.1, 0.05, 0.02, 0.01}, {200, 400, 800, 1600});
}

TEST_CASE("a spline network ends within 2% of the best") {
  for (const std::string formula : {"exp(2 * x)", "cos(3 * x)"}) {
    INFO(formula);
    Census(curve(formula), "spline-network", "bits", {20, 4, 5, 11, 8})
        .check({5e-2, 2e-2, 1e-2, 7e-3}, {100, 160, 220, 300});
  }
}

}  // namespace bitbudget::testing
