#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <bitbudget/comparison.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/parallel.hpp>
#include <future>
#include <mutex>
#include <numeric>
#include <set>

#include "comparison/rows.hpp"
#include "comparison/saved_points.hpp"
#include "comparison/schedule.hpp"
#include "comparison/subject.hpp"

namespace bitbudget {
namespace {

// A rank's other question is a finished point: its number, a space and its packed row.
constexpr const char* kAskIdentity = "identity";
constexpr const char* kAskPoint = "point";

struct Job {
  const Subject* subject = nullptr;
  std::size_t lane = 0;
  std::string approximator;
  Aim aim;

  [[nodiscard]] std::string key() const { return subject->key(approximator, aim); }
  [[nodiscard]] ComparisonRow row() const { return subject->row(approximator, aim); }
};

/// The leader's record of the run, for any number of threads.
class Ledger {
 public:
  Ledger(const std::vector<Job>& jobs, const std::string& program, const ComparisonOptions& options)
      : jobs_(&jobs), options_(&options), saved_(options.folder, program), rows_(jobs.size()) {
    std::vector<std::size_t> order(jobs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t point) {
      const Aim& aim = jobs[point].aim;
      return std::pair(aim.max_error, -aim.budget_bits.value_or(0));
    });
    for (const std::size_t point : order) {
      if (auto row = saved_.find(jobs[point].key())) {
        rows_[point] = std::move(*row);
      } else {
        schedule_.add(jobs[point].lane, point);
      }
    }
    show_progress();
  }

  [[nodiscard]] std::size_t open_points() const { return schedule_.size(); }

  std::optional<std::size_t> take(int rank) {
    const std::lock_guard lock(mutex_);
    return failure_ ? std::nullopt : schedule_.take(rank);
  }

  void finish(std::size_t point, const ComparisonRow& row) {
    const std::lock_guard lock(mutex_);
    schedule_.finish(point);
    rows_[point] = row;
    try {
      // A failure may have a passing cause, such as a lack of memory.
      if (row.has_design) saved_.save((*jobs_)[point].key(), row);
    } catch (const InputError&) {
      failure_ = std::current_exception();
    }
    show_progress();
  }

  std::vector<ComparisonRow> close() {
    if (failure_) std::rethrow_exception(failure_);
    mark_front(rows_);
    return std::move(rows_);
  }

 private:
  void show_progress() const {
    if (options_->progress) options_->progress(schedule_.progress());
  }

  const std::vector<Job>* jobs_;
  const ComparisonOptions* options_;
  SavedPoints saved_;
  std::vector<ComparisonRow> rows_;
  Schedule schedule_;
  std::exception_ptr failure_;
  std::mutex mutex_;
};

void in_every_thread(std::size_t points, const std::function<void()>& work) {
  parallel_for(std::min<std::size_t>(points, omp_get_max_threads()), [&](std::size_t) { work(); });
}

}  // namespace

struct Comparison::State {
  [[nodiscard]] std::string identity() const;
  void follow(Ranks& ranks) const;
  std::string answer(Ledger& ledger, int rank, const std::string& question) const;

  std::string program = program_digest();
  std::vector<std::unique_ptr<Subject>> subjects;
  std::vector<Job> jobs;
};

std::string Comparison::State::identity() const {
  std::string keys;
  for (const Job& job : jobs) keys += job.key() + '\n';
  return keys;
}

void Comparison::State::follow(Ranks& ranks) const {
  if (ranks.ask(kAskIdentity) != identity()) {
    throw InputError(fmt::format(
        "rank {} has other scenarios, data or plugins than rank 0; give all the same files",
        ranks.rank()));
  }
  in_every_thread(jobs.size(), [&] {
    for (std::string point = ranks.ask(kAskPoint); !point.empty(); point = ranks.ask(kAskPoint))
      ranks.ask(fmt::format("{} {}", point, packed(jobs.at(std::stoul(point)).row())));
  });
  ranks.leave();
}

std::string Comparison::State::answer(Ledger& ledger, int rank, const std::string& question) const {
  if (question == kAskIdentity) return identity();
  if (question == kAskPoint) {
    const std::optional<std::size_t> point = ledger.take(rank);
    return point ? std::to_string(*point) : "";
  }
  ledger.finish(std::stoul(question), unpacked(question.substr(question.find(' ') + 1)).value());
  return {};
}

Comparison::Comparison(const std::vector<ComparedScenario>& scenarios,
                       const std::vector<Aim>& ladder, const Registry& registry)
    : state_(std::make_unique<State>()) {
  std::set<std::string> names;
  std::size_t lane = 0;
  for (const ComparedScenario& compared : scenarios) {
    if (!names.insert(compared.scenario.name).second) {
      throw InputError(fmt::format("{}: another scenario is named '{}' too; give each its own name",
                                   compared.file.string(), compared.scenario.name));
    }
    const Subject& subject =
        *state_->subjects.emplace_back(std::make_unique<Subject>(compared, ladder, registry));
    for (const std::string& approximator : subject.approximators()) {
      for (const Aim& aim : subject.ladder())
        state_->jobs.push_back({&subject, lane, approximator, aim});
      ++lane;
    }
  }
}

Comparison::~Comparison() = default;

std::vector<ComparisonRow> Comparison::run(const ComparisonOptions& options) const {
  if (options.ranks != nullptr && options.ranks->rank() != 0) {
    state_->follow(*options.ranks);
    return {};
  }
  Ledger ledger(state_->jobs, state_->program, options);
  auto serving = std::async(std::launch::async, [&] {
    if (options.ranks == nullptr) return;
    options.ranks->serve([&](int rank, const std::string& question) {
      return state_->answer(ledger, rank, question);
    });
  });
  in_every_thread(ledger.open_points(), [&] {
    while (const auto point = ledger.take(0)) ledger.finish(*point, state_->jobs[*point].row());
  });
  serving.get();
  return ledger.close();
}

}  // namespace bitbudget
