#include "comparison/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/footprint.hpp>
#include <cmath>

#include "comparison/saved_points.hpp"

namespace bitbudget {
namespace {

/// The limit whose scale errors are reported on.
std::optional<double> first_limit(const std::vector<Output>& outputs, const Goal& goal) {
  if (outputs.empty()) return goal.max_error;
  if (outputs[0].max_error) return outputs[0].max_error;
  return goal.max_error ? goal.max_error : outputs[0].max_relative_error;
}

void scale_limits(Scenario& scenario, double factor) {
  if (scenario.goal.max_error) *scenario.goal.max_error *= factor;
  for (Output& output : scenario.outputs) {
    if (output.max_error) *output.max_error *= factor;
    if (output.max_relative_error) *output.max_relative_error *= factor;
  }
}

void describe(ComparisonRow& row, const Contestant& contestant) {
  row.reached = contestant.reached;
  row.reason = contestant.reason;
  if (!contestant.design) return;
  const Design& design = *contestant.design;
  const Footprint size = footprint(design.proven);
  row.has_design = true;
  row.cost = contestant.cost;
  row.bits = std::llround(size.table_bits());
  row.flash = std::llround(std::ceil(size.flash_bytes()));
  row.instructions = std::llround(std::ceil(size.instructions));
  row.error = contestant.error;
  row.predicted_error = contestant.predicted;
  row.parameters = design.parameters;
  for (std::size_t table = 0; table < size.tables.size(); ++table) {
    const std::string& name = design.proven.kernel.tables[table].name;
    auto named = std::ranges::find(row.tables, name, &Setting::name);
    if (named == row.tables.end()) named = row.tables.insert(named, {name, 0.0});
    std::get<double>(named->value) += size.tables[table].entries * size.tables[table].bits;
  }
  if (!row.reached && row.reason.empty()) row.reason = "this is the nearest that it came";
}

}  // namespace

Subject::Subject(const ComparedScenario& compared, std::vector<Aim> ladder,
                 const Registry& registry)
    : scenario_(compared.scenario), ladder_(std::move(ladder)) {
  if (ladder_.empty()) {
    optimizer_ = std::make_unique<Optimizer>(scenario_, registry);
    ladder_.push_back({first_limit(optimizer_->target().signature().outputs, scenario_.goal),
                       scenario_.goal.budget_bits});
  } else {
    prepare_for_ladder(registry);
  }
  digest_ = scenario_digest(compared, registry);
}

/// The scenario's limit decides how finely the target is surveyed, so it moves to the tightest
/// rung, and from there up to what the outputs' types can resolve.
void Subject::prepare_for_ladder(const Registry& registry) {
  std::optional<double> tightest;
  for (const Aim& aim : ladder_) {
    if (aim.max_error) tightest = std::min(*aim.max_error, tightest.value_or(*aim.max_error));
  }
  if (const auto own = first_limit(scenario_.outputs, scenario_.goal); own && tightest) {
    scale_limits(scenario_, *tightest / *own);
  } else if (tightest) {
    scenario_.goal.max_error = tightest;
  }
  for (std::vector<std::string> refusals; !optimizer_;) {
    try {
      optimizer_ = std::make_unique<Optimizer>(scenario_, registry);
    } catch (const InputError& error) {
      // A refusal that the limit causes names the limit, and so changes with it.
      if (std::ranges::count(refusals, error.what()) > 0) throw InputError(refusals.front());
      refusals.emplace_back(error.what());
      scale_limits(scenario_, 8);
    }
  }
}

std::string Subject::key(const std::string& approximator, const Aim& aim) const {
  if (!digest_) return {};
  return fmt::format("{} {} {} {} {} {}", *digest_, scenario_.name,
                     first_limit(scenario_.outputs, scenario_.goal).value_or(0),
                     aim.max_error.value_or(0), aim.budget_bits.value_or(0), approximator);
}

ComparisonRow Subject::row(const std::string& approximator, const Aim& aim) const {
  ComparisonRow result{scenario_.name, approximator, aim};
  result.cost_unit = optimizer_->cost_unit().name;
  try {
    describe(result, optimizer_->fit(approximator, aim));
  } catch (const std::exception& error) {
    result.reason = fmt::format("it failed: {}", error.what());
  } catch (...) {
    result.reason = "it failed: it threw something that is no std::exception";
  }
  return result;
}

}  // namespace bitbudget
