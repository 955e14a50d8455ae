#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/classes.hpp>
#include <bitbudget/parallel.hpp>
#include <cmath>

#include "conformance/checklist.hpp"
#include "problem/points.hpp"

namespace bitbudget {
namespace {

std::unique_ptr<Target> make(const TargetOffer& offer, const Scenario& scenario) {
  return offer.make(scenario, scenario.target.checked(offer.options));
}

/// Any other exception is the target's own fault, which the checks report.
std::optional<InputError> refusal(const TargetOffer& offer, const Scenario& scenario) {
  try {
    make(offer, scenario);
  } catch (const InputError& error) {
    return error;
  } catch (...) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// The first that the target accepts: no ports, one of each, and those with a formula.
std::optional<Scenario> default_scenario(const TargetOffer& offer) {
  std::string toml = "[goal]\nmax_error = 0.01\n";
  for (const char* more :
       {"", "[[input]]\nname = 'x'\nrange = [0.25, 0.75]\n[[output]]\nname = 'y'\n",
        "formula = 'x^2'\n"}) {
    Scenario scenario = parse_scenario(toml += more, "default.toml");
    scenario.target_kind = offer.name;
    if (refusal(offer, scenario)) continue;
    // Some targets pass the scenario's ports on unseen.
    try {
      const auto target = make(offer, scenario);
      if (dynamic_cast<const Classes*>(target.get()) == nullptr &&
          target->signature().inputs.empty())
        continue;
    } catch (...) {
      return scenario;
    }
    return scenario;
  }
  return std::nullopt;
}

bool all_finite(const auto& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_classes(const Dataset& data, const std::function<std::unique_ptr<Target>()>& remake,
                   const Checklist& list) {
  list.check("right sizes", [&] {
    require(data.held_out > 0 && data.held_out < data.train.size(),
            "held_out must be some of the training rows, and not all");
    for (const Examples* rows : {&data.train, &data.test}) {
      require(rows->size() == 0 || rows->features == data.features.entries.size(),
              "its rows have another number of features than it declares");
      require(rows->values.size() == rows->size() * rows->features,
              "its values do not fill its rows");
      for (const std::int32_t label : rows->labels)
        require(label >= 0 && label < std::ssize(data.labels), "a row has an unknown label");
    }
  });
  list.check("finite", [&] {
    require(all_finite(data.train.values) && all_finite(data.test.values),
            "a feature is not finite");
  });
  list.check("repeatable", [&] {
    const auto twin = remake();
    const Examples& again = dynamic_cast<const Classes&>(*twin).dataset().train;
    require(again.values == data.train.values && again.labels == data.train.labels,
            "a second reading gives other rows");
  });
}

void check_function(const Target& target, const std::function<std::unique_ptr<Target>()>& remake,
                    const Checklist& list) {
  Columns inputs;
  Columns outputs;
  const bool fits = list.check("right sizes", [&] {
    const Signature signature = target.signature();
    require(!signature.inputs.empty() && !signature.outputs.empty(), "it needs inputs and outputs");
    std::vector<Interval> box;
    box.reserve(signature.inputs.size());
    for (const Input& input : signature.inputs) box.push_back(input.raw_range());
    inputs = in_real_units(signature.inputs, spread_points(box, 256));
    outputs = target.reference(inputs);
    require(outputs.size() == signature.outputs.size(),
            fmt::format("it gives {} columns for {} outputs", outputs.size(),
                        signature.outputs.size()));
    for (const auto& column : outputs) {
      require(column.size() == row_count(inputs),
              fmt::format("it gives {} rows for {}", column.size(), row_count(inputs)));
    }
  });
  const auto check_finite = [&] {
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      std::string place;
      for (const auto& column : inputs) place += fmt::format(" {:.6g}", column[row]);
      for (const auto& column : outputs)
        require(std::isfinite(column[row]), fmt::format("it gives {} at{}", column[row], place));
    }
  };
  if (!fits || !list.check("finite", check_finite)) return;
  list.check("repeatable", [&] {
    const ThreadCount threads(ThreadCount::kSeveral);
    const auto twin = remake();
    parallel_for(row_count(inputs), [&](std::size_t row) {
      require(
          twin->reference(slice_rows(inputs, row, row + 1)) == slice_rows(outputs, row, row + 1),
          "rows that are asked for again, one by one in several threads, differ");
    });
  });
}

}  // namespace

void check_offer(const TargetOffer& offer, std::span<const Scenario> scenarios,
                 const Checklist& list) {
  std::vector<Scenario> own;
  for (const Scenario& scenario : scenarios) {
    if (scenario.target_kind != offer.name) continue;
    if (const auto error = refusal(offer, scenario)) throw InputError(*error);
    own.push_back(scenario);
  }
  if (own.empty()) {
    const std::optional<Scenario> fallback = default_scenario(offer);
    if (!fallback) return list.skip("opens", "it needs a scenario; give one with --scenario");
    own.push_back(*fallback);
  }
  for (const Scenario& scenario : own) {
    const auto remake = [&] { return make(offer, scenario); };
    std::unique_ptr<Target> target;
    if (!list.check("opens", [&] { target = remake(); })) continue;
    if (const auto* classes = dynamic_cast<const Classes*>(target.get())) {
      check_classes(classes->dataset(), remake, list);
    } else {
      check_function(*target, remake, list);
    }
  }
}

}  // namespace bitbudget
