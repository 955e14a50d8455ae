#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <bitbudget/registry.hpp>

#include "conformance/checklist.hpp"

namespace bitbudget {

bool Checklist::check(const std::string& promise, const std::function<void()>& test) const {
  Check outcome{offer_, promise, Check::Result::failed};
  try {
    test();
    outcome.result = Check::Result::passed;
  } catch (const std::exception& error) {
    outcome.reason = error.what();
    std::ranges::replace(outcome.reason, '\n', ' ');
  } catch (...) {
    outcome.reason = "it threw something that is no std::exception";
  }
  checks_->push_back(outcome);
  return outcome.result == Check::Result::passed;
}

void Checklist::skip(const std::string& promise, const std::string& reason) const {
  checks_->push_back({offer_, promise, Check::Result::skipped, reason});
}

void require(bool condition, const std::string& complaint) {
  if (!condition) throw std::runtime_error(complaint);
}

ThreadCount::ThreadCount(int count) : before_(omp_get_max_threads()) { omp_set_num_threads(count); }

ThreadCount::~ThreadCount() { omp_set_num_threads(before_); }

std::vector<Check> check_plugin(const std::filesystem::path& library,
                                std::span<const Scenario> scenarios) {
  Registry registry;
  registry.load(library);
  for (const Scenario& scenario : scenarios) {
    std::ignore = registry.target(
        scenario.target_kind, fmt::format("{}: in {}", scenario.target.where(), library.string()));
  }

  std::vector<Check> checks;
  const Offers& offers = registry.offers();
  for (const auto& offer : offers.targets) check_offer(offer, scenarios, {offer.name, checks});
  for (const auto& offer : offers.approximators) check_offer(offer, {offer.name, checks});
  for (const auto& offer : offers.error_models) check_offer(offer, {offer.name, checks});
  for (const auto& offer : offers.cost_models) check_offer(offer, {offer.name, checks});
  if (checks.empty()) throw InputError(library.string() + ": the plugin offers nothing");
  return checks;
}

}  // namespace bitbudget
