#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/optimizer.hpp>
#include <cmath>
#include <set>

#include "optimizer/planning.hpp"
#include "optimizer/race.hpp"
#include "optimizer/sweep.hpp"
#include "optimizer/task.hpp"

namespace bitbudget {
namespace {

constexpr std::string_view kOutrun = "dropped, as it could not win";
// The two names that the user's contract gives a role.
constexpr std::string_view kBaseline = "lookup-table";
constexpr std::string_view kDefaultErrorModel = "calibrated";
constexpr std::size_t kMostFinalists = 6;

/// A pinned count is meant for the whole range, so it rules out a fold.
bool pins_a_count(const Space& space) {
  return std::ranges::any_of(space.dimensions, [](const Dimension& dimension) {
    return dimension.is_count() && !dimension.is_free();
  });
}

}  // namespace

struct Optimizer::State {
  State(std::unique_ptr<Target> own_target, const Scenario& scenario, const Registry& registry);
  void enter(const ApproximatorOffer& offer, const Scenario& scenario, const Branch& models);
  void enter_as(Entrant entrant, const ApproximatorOffer& offer, const Scenario& scenario,
                const Branch& models);
  void add_branches(const ApproximatorOffer& offer, const Settings& options, const Goal& goal,
                    const Branch& models);
  /// Gives a contestant the design of a verified trial.
  void describe(Contestant& result, const Search& search, const Trial& trial,
                const Demand& aim) const;
  [[nodiscard]] std::vector<Contestant> finalists(const Race& race, const Search& winner) const;
  [[nodiscard]] Contestant contestant(const Race& race, std::size_t entrant,
                                      const FitOptions& options) const;

  std::string name;
  std::unique_ptr<CostModel> cost_model;
  std::unique_ptr<ErrorModel> error_model;
  std::unique_ptr<ErrorModel> calibrated;
  std::unique_ptr<Target> target;
  std::unique_ptr<Task> task;
  Demand demand;
  std::vector<std::unique_ptr<Approximator>> approximators;
  std::vector<Entrant> entrants;
  std::vector<Branch> branches;
};

Optimizer::State::State(std::unique_ptr<Target> own_target, const Scenario& scenario,
                        const Registry& registry)
    : name(scenario.name),
      cost_model(
          registry.cost_model(scenario.goal.cost, scenario.goal.settings.where("cost")).make()),
      error_model(
          registry
              .error_model(scenario.goal.error_model, scenario.goal.settings.where("error_model"))
              .make()),
      calibrated(registry.error_model(kDefaultErrorModel, scenario.goal.settings.where()).make()),
      target(std::move(own_target)),
      task(Task::of(*target, scenario.goal, *cost_model)),
      demand(task->demand()) {
  const Goal& goal = scenario.goal;
  if (goal.budget_bits) demand.budget = *goal.budget_bits / cost_model->unit().bits;
  if (!demand.limit && !demand.budget)
    goal.settings.refuse("max_error", "is missing; give it, or a budget");
  for (const std::string& wanted : goal.approximators) {
    std::ignore = registry.approximator(wanted, goal.settings.where("approximators"));
  }
  for (const std::string& key : scenario.approximators.keys()) {
    std::ignore = scenario.approximators.table(key).checked(
        registry.approximator(key, scenario.approximators.where(key)).options);
  }
  const Branch models{0,
                      &task->frame(),
                      nullptr,
                      {},
                      cost_model.get(),
                      error_model.get(),
                      calibrated.get(),
                      goal.max_instructions.value_or(kInfinity)};
  for (const ApproximatorOffer& offer : registry.offers().approximators)
    enter(offer, scenario, models);
  if (std::ranges::none_of(entrants, &Entrant::competes)) {
    goal.settings.refuse("approximators", "none of those that are loaded suits this target");
  }
}

void Optimizer::State::enter(const ApproximatorOffer& offer, const Scenario& scenario,
                             const Branch& models) {
  const std::vector<std::string>& named = scenario.goal.approximators;
  const bool competes = named.empty() || std::ranges::count(named, offer.name) > 0;
  const bool is_baseline = offer.name == kBaseline;
  if (is_baseline) enter_as({offer.name, competes, true}, offer, scenario, models);
  // The baseline stays unfolded, so where it can fold it enters once more.
  if (competes && (!is_baseline || task->folded_frame() != nullptr))
    enter_as({offer.name}, offer, scenario, models);
}

void Optimizer::State::add_branches(const ApproximatorOffer& offer, const Settings& options,
                                    const Goal& goal, const Branch& models) {
  approximators.push_back(offer.make(*models.frame, options));
  task->check(*approximators.back());
  refuse_idle_pins(*approximators.back(), offer.options, options);
  for (Space& space : spaces_of(*approximators.back(), options, goal.equal_bits)) {
    if (models.is_folded && pins_a_count(space)) continue;
    Branch& branch = branches.emplace_back(models);
    branch.contestant = entrants.size();
    branch.approximator = approximators.back().get();
    branch.space = std::move(space);
  }
}

void Optimizer::State::enter_as(Entrant entrant, const ApproximatorOffer& offer,
                                const Scenario& scenario, const Branch& models) {
  const Goal& goal = scenario.goal;
  const bool named = std::ranges::count(goal.approximators, offer.name) > 0;
  const Settings options = scenario.approximators.table(offer.name).checked(offer.options);
  try {
    if (entrant.is_baseline || offer.name != kBaseline) add_branches(offer, options, goal, models);
    if (!entrant.is_baseline && task->folded_frame() != nullptr) {
      Branch folded = models;
      folded.frame = task->folded_frame();
      folded.is_folded = true;
      try {
        add_branches(offer, options, goal, folded);
      } catch (const Unsuitable&) {  // NOLINT(bugprone-empty-catch): the plain branches remain.
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its pins suit only those.
      }
    }
  } catch (const Unsuitable& why) {
    if (!named) return;
    goal.settings.refuse("approximators",
                         fmt::format("{} does not suit this target: {}", offer.name, why.what()));
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    entrant.reason = fmt::format("it failed: {}", error.what());
  } catch (...) {
    entrant.reason = "it failed with an unknown exception";
  }
  entrants.push_back(std::move(entrant));
}

Contestant Optimizer::State::contestant(const Race& race, std::size_t entrant,
                                        const FitOptions& options) const {
  Contestant result{race.entrants()[entrant].name};
  result.reason = race.entrants()[entrant].reason;
  result.builds = race.builds(entrant);
  for (const Search& each : race.searches()) {
    if (each.branch().contestant != entrant) continue;
    for (const Trial& trial : each.trials()) {
      if (trial.failure.empty())
        result.attempts.push_back({each.branch().space.settings(trial.point), trial.cost,
                                   trial.error, each.predicted(trial.point)});
    }
  }
  const Search* search = race.leader(entrant);
  if (search == nullptr) {
    for (const Search& failed : race.searches()) {
      if (failed.branch().contestant != entrant || !result.reason.empty() ||
          failed.trials().empty())
        continue;
      result.reason = "it found no design: " + failed.trials().front().failure;
    }
    if (result.reason.empty()) result.reason = kOutrun;
    return result;
  }
  if (race.is_outrun(*search)) {
    result.reason = kOutrun;
    return result;
  }
  Trial trial = *search->best();
  task->polish(search->branch(), race.demand(), trial);
  describe(result, *search, trial, race.demand());
  if (options.sweeps) result.sweep = sweep_count(*search, task->gauge());
  return result;
}

void Optimizer::State::describe(Contestant& result, const Search& search, const Trial& trial,
                                const Demand& aim) const {
  const Branch& branch = search.branch();
  const Candidate candidate = trial.candidate ? *trial.candidate : branch.build(trial.point);
  std::vector<Setting> parameters = branch.space.settings(trial.point);
  for (const Setting& derived : candidate.remarks.derived) {
    std::erase_if(parameters, [&](const Setting& each) { return each.name == derived.name; });
    parameters.push_back(derived);
  }
  result.design = {
      name,          result.approximator, parameters, candidate.proven, *trial.accuracy,
      trial.figures, trial.transform};
  result.cost = trial.cost;
  result.error = trial.error;
  result.predicted = search.predicted(trial.point);
  result.reached = aim.is_met(trial);
  result.reason = trial.breach;
}

std::vector<Contestant> Optimizer::State::finalists(const Race& race, const Search& winner) const {
  // A classifier's runners-up lack the winner's long training.
  if (demand.is_noisy() || !demand.is_met(*winner.best())) return {};
  const double most = kFinalistMargin * demand.objective(*winner.best());
  std::vector<const Search*> near;
  for (const Search& search : race.searches()) {
    const Entrant& entrant = race.entrants()[search.branch().contestant];
    if (&search != &winner && entrant.competes && entrant.reason.empty() &&
        search.best() != nullptr && demand.is_met(*search.best()) &&
        demand.objective(*search.best()) <= most)
      near.push_back(&search);
  }
  std::ranges::stable_sort(near, {},
                           [&](const Search* search) { return demand.objective(*search->best()); });
  const auto candidate_of = [](const Search& search) {
    const Trial& trial = *search.best();
    return trial.candidate ? trial.candidate
                           : std::make_shared<const Candidate>(search.branch().build(trial.point));
  };
  std::vector<std::shared_ptr<const Candidate>> seen{candidate_of(winner)};
  std::vector<Contestant> result;
  for (const Search* search : near) {
    if (result.size() == kMostFinalists) break;
    Trial trial = *search->best();
    trial.candidate = candidate_of(*search);
    const Kernel& kernel = trial.candidate->proven.kernel;
    if (std::ranges::any_of(seen,
                            [&](const auto& other) { return other->proven.kernel == kernel; }))
      continue;
    seen.push_back(trial.candidate);
    if (!trial.accuracy) {
      const Verdict verdict = task->gauge().verify(kernel, trial.candidate->remarks);
      trial.error = verdict.error;
      trial.accuracy = verdict.accuracy;
      trial.breach = verdict.breach;
    }
    if (!demand.is_met(trial) || demand.objective(trial) > most) continue;
    describe(result.emplace_back(Contestant{race.entrants()[search->branch().contestant].name}),
             *search, trial, demand);
  }
  return result;
}

Optimizer::Optimizer(const Scenario& scenario, const Registry& registry)
    : Optimizer(registry.make_target(scenario), scenario, registry) {}

Optimizer::Optimizer(std::unique_ptr<Target> target, const Scenario& scenario,
                     const Registry& registry)
    : state_(std::make_unique<State>(std::move(target), scenario, registry)) {}

Optimizer::~Optimizer() = default;

CostUnit Optimizer::cost_unit() const { return state_->cost_model->unit(); }

std::vector<Plan> Optimizer::plan() const {
  const Demand& demand = state_->demand;
  const auto rank = [&](const Plan& plan) {
    const bool by_error = demand.budget ? plan.cost <= *demand.budget * (1 + 1e-6) : !plan.feasible;
    return std::pair(by_error != demand.budget.has_value(), by_error ? plan.error : plan.cost);
  };

  std::vector<Plan> plans;
  for (const Branch& branch : state_->branches) {
    const Entrant& entrant = state_->entrants[branch.contestant];
    const bool has_plan = !plans.empty() && plans.back().approximator == entrant.name;
    // Fits for noisy errors are too costly to plan more than the usual choices.
    if (!entrant.competes || branch.is_folded || (has_plan && demand.is_noisy())) continue;
    const double rival = has_plan && plans.back().feasible
                             ? (demand.budget ? plans.back().error : plans.back().cost)
                             : kInfinity;
    std::optional<Plan> plan = plan_branch(branch, demand, state_->task->gauge(), rival);
    if (!plan) continue;
    plan->approximator = entrant.name;
    plan->output_information = state_->task->output_information(plan->error);
    if (!has_plan) {
      plans.push_back(std::move(*plan));
    } else if (rank(*plan) < rank(plans.back())) {
      plans.back() = std::move(*plan);
    }
  }
  std::ranges::stable_sort(plans, {}, rank);
  return plans;
}

std::optional<double> Optimizer::limit() const { return state_->demand.limit; }

const Target& Optimizer::target() const { return *state_->target; }

std::vector<std::string> Optimizer::approximators() const {
  std::vector<std::string> names;
  for (const Entrant& entrant : state_->entrants) {
    if (entrant.competes && std::ranges::count(names, entrant.name) == 0)
      names.push_back(entrant.name);
  }
  return names;
}

Contestant Optimizer::fit(const std::string& approximator, const Aim& aim,
                          const FitOptions& options) const {
  const auto entrant = std::ranges::find_if(state_->entrants, [&](const Entrant& each) {
    return each.competes && each.name == approximator;
  });
  if (entrant == state_->entrants.end() || !(aim.max_error || aim.budget_bits)) {
    throw std::invalid_argument(
        "a fit takes an approximator that competes, and a limit or a budget");
  }
  std::vector<Branch> branches;
  for (const Branch& branch : state_->branches) {
    if (state_->entrants[branch.contestant].name == approximator)
      branches.emplace_back(branch).contestant = 0;
  }
  Demand demand{aim.max_error, std::nullopt, state_->demand.counted_rows};
  if (aim.budget_bits) demand.budget = *aim.budget_bits / cost_unit().bits;
  Race race({*entrant}, branches, demand, state_->task->gauge());
  race.run(options);
  return state_->contestant(race, 0, options);
}

FitSummary Optimizer::fit(const FitOptions& options) const {
  Race race(state_->entrants, state_->branches, state_->demand, state_->task->gauge());
  race.run(options);
  FitSummary summary;
  std::vector<const Search*> leaders;
  std::vector<Contestant> out;
  for (std::size_t entrant = 0; entrant < race.entrants().size(); ++entrant) {
    if (race.entrants()[entrant].is_baseline)
      summary.baseline = state_->contestant(race, entrant, options);
    if (!race.entrants()[entrant].competes) continue;
    if (const Search* leader = race.leader(entrant)) {
      leaders.push_back(leader);
    } else {
      out.push_back(state_->contestant(race, entrant, options));
    }
  }
  if (options.finalists && !leaders.empty())
    summary.finalists = state_->finalists(race, *race.pick(leaders));
  while (const Search* next = race.pick(leaders)) {
    summary.contestants.push_back(state_->contestant(race, next->branch().contestant, options));
    std::erase(leaders, next);
  }
  std::ranges::move(out, std::back_inserter(summary.contestants));
  std::set<std::string> seen;
  std::erase_if(summary.contestants,
                [&](const Contestant& each) { return !seen.insert(each.approximator).second; });
  return summary;
}

}  // namespace bitbudget
