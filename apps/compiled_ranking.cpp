#include "compiled_ranking.hpp"

#include <algorithm>
#include <bitbudget/c_source.hpp>
#include <set>
#include <tuple>

namespace bitbudget::app {
namespace {

constexpr int most_refits = 6;

void compile(Contestant& contestant, const std::string& compiler) {
  if (contestant.design) contestant.design->compiled = compiled_size(*contestant.design, compiler);
}

double excess_bytes(const Contestant& contestant, double budget_bits) {
  return flash_bytes(contestant.design.value()) - budget_bits / 8;
}

/// Fits an approximator again, with the budget moved by what its real size is off, then halving.
/// The scenario is fitted whole, so that all its limits still hold. Costs stay estimates.
Contestant refit(Contestant last, const std::string& compiler, const Scenario& scenario,
                 const Registry& registry) {
  const double budget_bits = scenario.goal.budget_bits.value();
  Scenario moved = scenario;
  moved.goal.approximators = {last.approximator};
  std::optional<Contestant> best;
  std::optional<double> fits;  // The estimates of designs whose real sizes fit, and do not.
  std::optional<double> over;
  for (int round = 0; round < most_refits; ++round) {
    const double excess = excess_bytes(last, budget_bits);
    const double tried = round == 0 ? last.cost : std::max(last.cost, *moved.goal.budget_bits / 8);
    (excess > 0 ? over : fits) = excess > 0 ? last.cost : tried;
    // Other compilers' sizes are not a shift of the estimates, so a step can go far too far.
    const double aim = 8 * (fits && over ? (*fits + *over) / 2 : std::max(1.0, tried - excess));
    if (aim == moved.goal.budget_bits) break;
    moved.goal.budget_bits = aim;
    Contestant next = Optimizer(moved, registry).fit().contestants.front();
    if (!next.design) break;
    compile(next, compiler);
    next.reached = next.reached && excess_bytes(next, budget_bits) <= 0;
    last = std::move(next);
    if (last.reached && (!best || last.error < best->error)) best = last;
  }
  return best.value_or(last);
}

/// The first `leaders` of the field are the best of their approximators.
void hold_budget(std::vector<Contestant>& field, std::size_t leaders, const std::string& compiler,
                 const Scenario& scenario, const Registry& registry) {
  const double budget_bits = scenario.goal.budget_bits.value();
  for (Contestant& each : field)
    each.reached = each.reached && excess_bytes(each, budget_bits) <= 0;
  for (std::size_t i = 0; i < leaders; ++i) {
    const Contestant& leader = field[i];
    const bool is_beaten = std::ranges::any_of(field, [&](const Contestant& other) {
      return other.reached && other.error <= leader.error;
    });
    if (!leader.design || is_beaten) continue;
    if (excess_bytes(leader, budget_bits) > 0 || leader.cost > budget_bits / 8)
      field.push_back(refit(leader, compiler, scenario, registry));
  }
}

}  // namespace

void rank_compiled(FitSummary& summary, const std::string& compiler, const Scenario& scenario,
                   const Registry& registry) {
  for (Contestant& each : summary.contestants) compile(each, compiler);
  if (summary.baseline) compile(*summary.baseline, compiler);
  if (scenario.goal.cost != "flash") return;

  const std::optional<double> budget_bits = scenario.goal.budget_bits;
  std::vector<Contestant> field = summary.contestants;
  for (const Contestant& finalist : summary.finalists)
    compile(field.emplace_back(finalist), compiler);
  if (budget_bits) {
    hold_budget(field, summary.contestants.size(), compiler, scenario, registry);
    if (std::optional<Contestant>& plain = summary.baseline)
      plain->reached = plain->reached && excess_bytes(*plain, *budget_bits) <= 0;
  }
  for (Contestant& each : field) each.cost = each.design ? flash_bytes(*each.design) : 0;

  // A winner that fits its budget stays: among classifiers, more than the error chose it.
  const bool stays = budget_bits && field.front().reached;
  std::stable_sort(
      field.begin() + (stays ? 1 : 0), field.end(),
      [&](const Contestant& one, const Contestant& other) {
        const auto rank = [&](const Contestant& each) {
          const bool by_error = budget_bits ? each.cost <= *budget_bits / 8 : !each.reached;
          return std::tuple(!each.design, !each.reached, by_error != budget_bits.has_value(),
                            by_error ? each.error : each.cost, each.error, each.cost);
        };
        return rank(one) < rank(other);
      });
  summary.contestants.clear();
  std::set<std::string> listed;
  for (Contestant& each : field) {
    if (listed.insert(each.approximator).second) summary.contestants.push_back(std::move(each));
  }
}

}  // namespace bitbudget::app
