#include "optimizer/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/footprint.hpp>
#include <cmath>
#include <tuple>
#include <utility>

namespace bitbudget {
namespace {

constexpr double kLastDigits = 1 + 1e-9;

double other_bytes(ProvenKernel& proven, bool packed) {
  std::vector<bool> chosen;
  for (Table& table : proven.kernel.tables) {
    chosen.push_back(std::exchange(
        table.packed, packed && table.values.size() > 1 && table.bits != native_bits(table.bits)));
  }
  const double bytes = footprint(proven).other_bytes;
  for (std::size_t i = 0; i < chosen.size(); ++i) proven.kernel.tables[i].packed = chosen[i];
  return bytes;
}

}  // namespace

bool Demand::admits(const Trial& trial) const {
  if (!trial.breach.empty()) return false;
  return budget ? trial.cost <= *budget * kLastDigits : trial.error <= *limit * kLastDigits;
}

bool Demand::is_met(const Trial& trial) const {
  return admits(trial) && (!limit || trial.error <= *limit * kLastDigits);
}

double Demand::objective(const Trial& trial) const { return budget ? trial.error : trial.cost; }

bool Demand::prefers(const Trial& one, const Trial& other) const {
  const auto rank = [&](const Trial& trial) {
    const bool by_error = budget.has_value() == admits(trial);
    return std::tuple(!admits(trial), trial.too_slow ? trial.footprint.instructions : 0,
                      !trial.breach.empty(), by_error ? trial.error : trial.cost,
                      by_error ? trial.cost : trial.footprint.instructions, trial.error);
  };
  return rank(one) < rank(other);
}

double Demand::standard_error(double error) const {
  return is_noisy() ? std::sqrt(std::max(error * (1 - error), 1 / counted_rows) / counted_rows) : 0;
}

std::size_t Demand::best_of(std::span<const Trial* const> trials) const {
  auto best = std::ranges::min_element(
      trials, [&](const Trial* one, const Trial* other) { return prefers(*one, *other); });
  if (is_noisy() && budget && admits(**best)) {
    const double tied = (*best)->error + standard_error((*best)->error);
    for (auto trial = trials.begin(); trial != trials.end(); ++trial) {
      if (admits(**trial) && is_met(**trial) == is_met(**best) && (*trial)->error <= tied &&
          (*trial)->log_loss < (*best)->log_loss)
        best = trial;
    }
  }
  return best - trials.begin();
}

double Branch::cost(const Footprint& footprint) const {
  const double cost = cost_model->cost(footprint);
  if (!(std::isfinite(cost) && cost >= 0)) {
    throw std::range_error(fmt::format("the cost model gave a cost of {}", cost));
  }
  return cost;
}

Candidate Branch::build(const Point& point) const {
  return complete(frame->build(*approximator, point));
}

Candidate Branch::complete(Built built) const {
  Candidate candidate{prove(std::move(built.kernel)), std::move(built.remarks)};
  choose_packing(candidate.proven, *cost_model);
  if (std::isfinite(max_instructions) &&
      footprint(candidate.proven).instructions > max_instructions) {
    for (Table& table : candidate.proven.kernel.tables) table.packed = false;
  }
  return candidate;
}

void Branch::price(const Candidate& candidate, Trial& trial) const {
  trial.footprint = footprint(candidate.proven);
  trial.cost = cost(trial.footprint);
  const double instructions = std::ceil(trial.footprint.instructions);
  trial.too_slow = instructions > max_instructions;
  if (trial.too_slow)
    trial.breach = fmt::format("it takes {} instructions, and max_instructions is {}", instructions,
                               max_instructions);
}

Trial Branch::attempt(const Point& point, const Gauge& gauge, const Columns& suspects) const {
  Trial trial{point};
  try {
    Candidate candidate = build(point);
    const Reading reading = gauge.read(candidate.proven.kernel, candidate.remarks, suspects);
    if (std::isinf(reading.error)) throw KernelError("its outputs leave what is allowed");
    trial.error = reading.error;
    trial.breach = reading.breach;
    price(candidate, trial);
    trial.work = reading.work + candidate.remarks.work;
    trial.log_loss = candidate.remarks.log_loss;
    for (const TableSize& table : trial.footprint.tables) trial.work += 100 * table.entries;
    trial.packed_bytes = other_bytes(candidate.proven, true);
    trial.native_bytes = other_bytes(candidate.proven, false);
    trial.candidate = std::make_shared<const Candidate>(std::move(candidate));
  } catch (const KernelError& error) {
    trial.failure = error.what();
  }
  return trial;
}

}  // namespace bitbudget
