// Offers of every kind, each with the one fault that it is named for.
#include <omp.h>

#include <atomic>
#include <bitbudget/grid.hpp>
#include <bitbudget/plugin.hpp>
#include <cmath>

namespace bitbudget {
namespace {

class Steps final : public Approximator {
 public:
  Steps(const Problem& problem, std::string fault) : problem_(problem), fault_(std::move(fault)) {
    if (problem.axes().size() != 1) throw Unsuitable("it takes one input");
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {Parameter::count(fault_ == "undeclared" ? "steps" : "cells", {1, 64}, 16)};
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    if (fault_ == "smuggles") return {};
    return {{point[0], fault_ == "boasts" ? 2.0 : fault_ == "nan-tables" ? NAN : 20.0}};
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    if (fault_ == "gives-up") throw std::runtime_error("out of ideas");
    if (fault_ == "no-outputs") return {};
    const Grid grid(problem_.axes()[0], std::llround(point[0]));
    const Value cell = grid.locate(inputs[0], 0).cell;
    std::vector<std::int64_t> values;
    Value chosen = 0;
    for (std::int64_t i = 0; i < grid.cells(); ++i) {
      values.push_back(300001 + 12346 * i);
      chosen = select(cell < i, chosen, values.back());
    }
    if (fault_ == "drifts") values[0] += builds_++;
    if (fault_ == "counts-threads") values[0] += omp_get_max_threads();
    if (fault_ == "smuggles") return {{{chosen, 19}}};
    const TableRef table = builder.table("values", "per cell", values, 20);
    return {{{table[fault_ == "overruns" ? cell + 1 : cell], 19}}};
  }

 private:
  const Problem& problem_;
  std::string fault_;
  mutable std::atomic<int> builds_ = 0;
};

/// What a model or a target gives for `sound`.
double spoiled(const std::string& fault, double sound) {
  if (fault.ends_with("throws")) throw std::runtime_error(fault + " on purpose");
  if (fault.ends_with("nan")) return NAN;
  return fault.ends_with("falls") ? 1 / (1 + sound) : sound;
}

struct Cost final : CostModel {
  std::string fault;
  [[nodiscard]] CostUnit unit() const override { return {"bit", 1}; }
  [[nodiscard]] double cost(const Footprint& footprint) const override {
    return spoiled(fault, footprint.table_bits());
  }
};

struct Guess final : ErrorModel {
  std::string fault;
  [[nodiscard]] Predictor predictor(const Approximator& /*approximator*/,
                                    std::span<const Measurement> /*measurements*/) const override {
    return [this](const Point& /*point*/) { return spoiled(fault, 1); };
  }
};

struct Identity final : Target {
  std::string fault;
  Signature ports;
  mutable std::atomic<int> calls = 0;
  [[nodiscard]] Signature signature() const override { return ports; }
  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    if (fault == "target-empty") return {};
    Columns outputs = inputs;
    for (double& value : outputs[0]) value = spoiled(fault, value);
    if (fault == "target-short") outputs[0].pop_back();
    if (fault == "target-drifts") outputs[0][0] += calls++;
    return outputs;
  }
};

template <class Faulty>
std::unique_ptr<Faulty> with(const char* fault) {
  auto made = std::make_unique<Faulty>();
  made->fault = fault;
  return made;
}

void offer_faults(Offers& offers) {
  for (const char* fault : {"undeclared", "smuggles", "boasts", "nan-tables", "gives-up",
                            "no-outputs", "drifts", "counts-threads", "overruns"}) {
    offers.approximators.push_back({fault,
                                    "",
                                    {{"cells", Option::Type::parameter}},
                                    [=](const Problem& problem, const Settings&) {
                                      return std::make_unique<Steps>(problem, fault);
                                    }});
  }
  for (const char* fault : {"cost-throws", "cost-nan", "cost-falls"})
    offers.cost_models.push_back({fault, "", {}, [=] { return with<Cost>(fault); }});
  offers.cost_models.push_back({"cost-null", "", {}, [] { return std::unique_ptr<Cost>(); }});
  for (const char* fault : {"error-throws", "error-nan"})
    offers.error_models.push_back({fault, "", {}, [=] { return with<Guess>(fault); }});
  for (const char* fault :
       {"target-throws", "target-nan", "target-empty", "target-short", "target-drifts"}) {
    offers.targets.push_back({fault, "", {}, [=](const Scenario& scenario, const Settings&) {
                                auto target = with<Identity>(fault);
                                target->ports = {scenario.inputs, scenario.outputs};
                                return target;
                              }});
  }
}

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) { bitbudget::offer_faults(offers); }
