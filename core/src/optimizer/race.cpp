#include "optimizer/race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/parallel.hpp>

namespace bitbudget {
namespace {

constexpr double kCostTie = 1.03;
constexpr double kAwake = -1;
constexpr double kMostNoisyWork = 1.4e11;

std::string describe(const Space& space, const Trial& trial) {
  std::string text;
  for (const Setting& setting : space.settings(trial.point)) {
    std::visit([&](const auto& value) { text += fmt::format(" {}={}", setting.name, value); },
               setting.value);
  }
  if (!trial.failure.empty()) return text + ": " + trial.failure;
  return text +
         fmt::format(": cost {:.6g}, error {:.4g}, {:.0f} instructions", trial.cost, trial.error,
                     trial.footprint.instructions) +
         (trial.breach.empty() ? "" : "; " + trial.breach);
}

/// Runs plugin code. Its failure is a result, and only a fault in the user's input ends the run.
template <class Work>
std::string failure_of(const Work& work) {
  try {
    work();
    return {};
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    return std::string("it failed: ") + error.what();
  } catch (...) {
    return "it failed with an unknown exception";
  }
}

}  // namespace

Race::Race(std::vector<Entrant> entrants, std::span<const Branch> branches, const Demand& demand,
           const Gauge& gauge)
    : entrants_(std::move(entrants)),
      resting_(branches.size(), kAwake),
      demand_(demand),
      gauge_(&gauge) {
  for (const Branch& branch : branches) searches_.emplace_back(branch, demand);
}

void Race::run(const FitOptions& options) {
  keeps_finalists_ = options.finalists && !demand_.is_noisy();
  const auto report = [&](std::string_view stage) {
    if (!options.progress) return;
    int built = 0;
    for (std::size_t entrant = 0; entrant < entrants_.size(); ++entrant) built += builds(entrant);
    options.progress(fmt::format("{}: {} designs built", stage, built));
  };
  do {
    report("searching");
    while (advance(options.trace)) report("searching");
    report("verifying");
  } while (verify());
  report("finishing");
}

double Race::rival(const Search& search) const {
  const std::size_t own = search.branch().contestant;
  double best = kInfinity;
  for (const Search& other : searches_) {
    const std::size_t entrant = other.branch().contestant;
    const bool matters =
        entrant == own || (entrants_[entrant].competes && !entrants_[own].is_baseline);
    const Trial* trial = &other == &search || !matters || !entrants_[entrant].reason.empty()
                             ? nullptr
                             : other.best();
    if (trial != nullptr && demand_.admits(*trial))
      best = std::min(best, demand_.objective(*trial));
  }
  if (keeps_finalists_ && entrants_[own].competes) return best * kFinalistMargin;
  return demand_.budget ? best : best * kCostTie;
}

bool Race::is_outrun(const Search& search) const {
  return !demand_.admits(*search.best()) && rival(search) < kInfinity;
}

bool Race::may_go_on(Search& search) const {
  const std::size_t entrant = search.branch().contestant;
  if (!entrants_[entrant].reason.empty()) return false;
  if (!demand_.is_noisy()) return true;
  // Fits this costly cannot try every combination of choices: change one of the leader's at a time.
  const Search* leading = leader(entrant);
  if (leading == nullptr) {
    return &search == &*std::ranges::find_if(searches_, [&](const Search& each) {
      return each.branch().contestant == entrant && each.trials().empty();
    });
  }
  if (spent_ > kMostNoisyWork && demand_.admits(*leading->best())) return false;
  if (!search.trials().empty()) {
    const bool changes_nothing =
        &search != leading &&
        std::ranges::count(leading->trials(), search.trials().front().log_loss, &Trial::log_loss) >
            0;
    return !changes_nothing && spent_ <= 2 * kMostNoisyWork;
  }
  if (search.branch().space.choices_apart(leading->branch().space) > 1) return false;
  // Other choices are compared at the size that the goal needs, once the leader has found it.
  if (!demand_.admits(*leading->best()) && resting_[leading - searches_.data()] == kAwake)
    return false;
  search.start_like(*leading);
  return true;
}

bool Race::advance(const std::function<void(const std::string&)>& trace) {
  std::vector<double> rivals;
  rivals.reserve(searches_.size());
  for (Search& search : searches_) rivals.push_back(may_go_on(search) ? rival(search) : kAwake);
  const std::vector<double> rested = resting_;
  // Searches get like shares of the work, so a cheap one sets a mark that spares the costly ones.
  double least_spent = kInfinity;
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    if (rivals[i] > resting_[i]) least_spent = std::min(least_spent, searches_[i].spent());
  }
  const double share = demand_.is_noisy() ? kInfinity : 1.5 * least_spent + 1e7;
  std::vector<std::vector<Point>> points(searches_.size());
  std::vector<std::string> failures(searches_.size());
  parallel_for(searches_.size(), [&](std::size_t i) {
    if (rivals[i] <= resting_[i] || searches_[i].spent() > share) return;
    failures[i] = failure_of([&] { points[i] = searches_[i].propose(rivals[i]); });
    resting_[i] = points[i].empty() ? rivals[i] : kAwake;
  });

  struct Job {
    std::size_t search;
    Trial trial;
    std::string failure;
  };
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    for (Point& point : points[i]) jobs.push_back({i, {std::move(point)}});
  }
  parallel_for(jobs.size(), [&](std::size_t i) {
    Job& job = jobs[i];
    job.failure = failure_of([&] {
      job.trial = searches_[job.search].branch().attempt(job.trial.point, *gauge_, suspects_);
    });
  });
  for (Job& job : jobs) {
    spent_ += job.trial.work;
    const Branch& branch = searches_[job.search].branch();
    if (trace) trace(entrants_[branch.contestant].name + describe(branch.space, job.trial));
    if (failures[job.search].empty()) failures[job.search] = job.failure;
    if (job.failure.empty()) searches_[job.search].observe(std::move(job.trial));
  }
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    std::string& reason = entrants_[searches_[i].branch().contestant].reason;
    if (reason.empty()) reason = failures[i];
  }
  return !jobs.empty() || resting_ != rested;
}

bool Race::verify() {
  bool any = false;
  for (std::size_t entrant = 0; entrant < entrants_.size(); ++entrant) {
    const Search* search = leader(entrant);
    if (search == nullptr || search->best()->accuracy || is_outrun(*search)) continue;
    const Trial& trial = *search->best();
    const auto candidate =
        trial.candidate ? trial.candidate
                        : std::make_shared<const Candidate>(search->branch().build(trial.point));
    const Verdict verdict = gauge_->verify(candidate->proven.kernel, candidate->remarks);
    if (verdict.error > trial.error) append_rows(suspects_, verdict.worst);
    const auto index = static_cast<std::size_t>(search - searches_.data());
    searches_[index].correct_best(verdict);
    if ((!demand_.budget || !verdict.breach.empty()) && !demand_.admits(trial))
      resting_[index] = kAwake;
    any = true;
  }
  return any;
}

const Search* Race::leader(std::size_t entrant) const {
  if (!entrants_[entrant].reason.empty()) return nullptr;
  std::vector<const Search*> own;
  for (const Search& search : searches_) {
    if (search.branch().contestant == entrant && search.best() != nullptr) own.push_back(&search);
  }
  return pick(own);
}

int Race::builds(std::size_t entrant) const {
  std::size_t count = 0;
  for (const Search& search : searches_) {
    if (search.branch().contestant == entrant) count += search.trials().size();
  }
  return static_cast<int>(count);
}

const Search* Race::pick(std::span<const Search* const> searches) const {
  if (searches.empty()) return nullptr;
  std::vector<const Trial*> trials;
  trials.reserve(searches.size());
  for (const Search* search : searches) trials.push_back(search->best());
  const Search* best = searches[demand_.best_of(trials)];
  if (demand_.budget) return best;
  const double tied = best->best()->cost * kCostTie;
  for (const Search* search : searches) {
    const Trial& trial = *search->best();
    if (demand_.admits(trial) && trial.cost <= tied &&
        trial.footprint.instructions < best->best()->footprint.instructions) {
      best = search;
    }
  }
  return best;
}

}  // namespace bitbudget
