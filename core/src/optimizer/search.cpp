#include "optimizer/search.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget {
namespace {

constexpr std::size_t kMostTrials = 800;
constexpr std::size_t kMostSlowTrials = 16;
constexpr double kMostGrowth = 8;
/// In operations, never in seconds, so that the outcome does not depend on the machine.
constexpr double kCostlyWork = 5e6;
constexpr double kWorkPerEntry = 3e5;
constexpr double kFruitlessWork = 1e8;
constexpr double kMostWork = 6e10;

}  // namespace

Search::Search(Branch branch, const Demand& demand) : branch_(std::move(branch)), demand_(demand) {
  branch_.space = branch_.space.whole();
  if (const Dimension* tolerance = branch_.space.tolerance(); tolerance != nullptr) {
    const double first = demand.budget ? affordable_tolerance(nullptr) : *demand.limit;
    // Its first design is of full size, so a large one waits for the small ones to set a mark.
    for (const TableSize& table :
         branch_.approximator->tables(tolerance->with(branch_.space.start, first))) {
      spent_ += kWorkPerEntry * table.entries;
    }
  }
}

std::optional<double> Search::predicted(const Point& point) const { return asked_.at(point); }

void Search::find_best() {
  std::vector<const Trial*> sound;
  for (const Trial& trial : trials_) {
    if (trial.failure.empty()) sound.push_back(&trial);
  }
  if (!sound.empty()) best_ = sound[demand_.best_of(sound)] - trials_.data();
}

std::vector<Point> Search::probes() const {
  const Point& start = branch_.space.start;
  std::vector<Point> points{start};
  for (const Dimension& dimension : branch_.space.dimensions) {
    const double value = dimension.of(start);
    const double other = !dimension.is_count()               ? std::ceil(value / 4)
                         : 2 * value <= dimension.range.high ? 2 * value
                                                             : std::ceil(value / 2);
    if (Point point = dimension.with(start, other); point != start)
      points.push_back(std::move(point));
  }
  return points;
}

Space Search::trusted_space() const {
  Space space = branch_.space;
  const auto counts =
      static_cast<double>(std::ranges::count_if(space.dimensions, &Dimension::is_count));
  for (Dimension& dimension : space.dimensions) {
    if (!dimension.is_count()) continue;
    double largest = dimension.range.low;
    for (const Trial& trial : trials_) {
      if (trial.failure.empty()) largest = std::max(largest, dimension.of(trial.point));
    }
    const double most = best()->work < kCostlyWork ? kMostGrowth : kMostGrowth / 3;
    const double growth = std::max(2.0, std::pow(most, 1 / std::sqrt(counts)));
    dimension.range.high = std::min(dimension.range.high, std::round(growth * largest));
  }
  return space;
}

int Search::patience() const {
  const auto dimensions = static_cast<double>(branch_.space.dimensions.size());
  return static_cast<int>(
      std::clamp(kFruitlessWork / std::max(best()->work, 1.0), 4.0, 4 + 80 * dimensions));
}

std::size_t Search::batch_size() const {
  return patience() < 16 ? 2 : fruitless_ < 8 ? 4 : std::min(fruitless_, 32);
}

void Search::choose(std::vector<Proposal> proposals, double aim, double doubt, std::size_t up_to,
                    std::vector<Point>& chosen) {
  // Under a limit, the cheapest of those expected to hold it; after them, the nearest misses.
  std::ranges::stable_sort(proposals, {}, [&](const Proposal& proposal) {
    return std::pair(demand_.budget ? proposal.error : std::max(proposal.error, aim),
                     proposal.cost);
  });
  for (Proposal& proposal : proposals) {
    if (chosen.size() >= up_to || proposal.error > doubt * aim) break;
    if (asked_.emplace(proposal.point, proposal.error).second)
      chosen.push_back(std::move(proposal.point));
  }
}

std::vector<Point> Search::propose(double rival) {
  if (branch_.space.tolerance() != nullptr) return propose_tolerance(rival);
  if (rounds_++ == 0) {
    std::vector<Point> points = demand_.is_noisy() ? first_points() : probes();
    for (const Point& point : points) asked_.emplace(point, std::nullopt);
    return points;
  }
  const Trial* anchor = best();
  if (anchor != nullptr && demand_.is_noisy()) return propose_coarsely(rival);
  if (anchor == nullptr || fruitless_ >= patience() || trials_.size() >= kMostTrials ||
      spent_ > kMostWork)
    return {};
  // Counts and widths change the instructions little, so a few trials tell.
  if (anchor->too_slow && trials_.size() >= kMostSlowTrials) return {};
  const bool admitted = demand_.admits(*anchor);
  const double to_beat = std::min(rival, admitted ? demand_.objective(*anchor) : kInfinity);
  const bool leads = admitted && demand_.objective(*anchor) <= rival;
  // An exact design can only become cheaper, as if its error were the limit.
  const bool by_budget = demand_.budget && !(admitted && anchor->error == 0);
  const double cap =
      by_budget ? *demand_.budget : (demand_.budget ? anchor->cost : to_beat) * (1 - 1e-9);
  const double aim = demand_.budget ? to_beat : *demand_.limit;

  const Forecast forecast(branch_, trials_, *anchor);
  const Space space = trusted_space();
  if (std::isfinite(cap) && std::isfinite(aim) && !leads) {
    // Hopeless, if even the whole space is expected to miss by more than the forecast can be wrong.
    const Optimum utmost = forecast.optimum(branch_.space, {std::nullopt, cap});
    const double doubt = rounds_ == 2 ? 32

                         : rounds_ <= 4 ? 4
                                        : 2;
    if (utmost.balance.error > doubt * aim) return {};
  }
  // After near misses, aim well below the limit: a design that holds it brackets the answer.
  const double sure_aim = admitted ? aim : aim / std::pow(1.1, std::min(near_misses_, 12));
  Optimum optimum =
      forecast.optimum(space, by_budget ? demand_ : Demand{std::max(sure_aim, 1e-100)});
  if (!demand_.budget && !optimum.balance.feasible) {  // No wider than the counts can make use of.
    optimum = forecast.optimum(space, {1.02 * optimum.balance.error});
  }
  if (!demand_.budget && optimum.balance.cost > cap)
    optimum = forecast.optimum(space, {std::nullopt, cap});

  const Rounding rounding(space, forecast, cap, by_budget ? std::nullopt : std::optional(sure_aim));
  std::vector<Proposal> proposals = rounding.around(optimum.point);
  const bool growing = std::ranges::any_of(space.dimensions, [&](const Dimension& dimension) {
    return dimension.is_count() && dimension.of(optimum.point) >= dimension.range.high * 0.99 &&
           dimension.range.high <
               branch_.space.dimensions[&dimension - space.dimensions.data()].range.high;
  });
  std::vector<Point> chosen;
  if (growing) {  // One step at a time, until the optimum lies where the model has been checked.
    Point rounded = optimum.point;
    for (double& value : rounded) value = std::round(value);
    if (!demand_.budget) proposals = {{rounded, forecast.error(rounded)}};
    choose(proposals, aim, kInfinity, 1, chosen);
    if (!chosen.empty()) {
      fruitless_ = 0;
      return chosen;
    }
  }
  const std::size_t batch = batch_size();
  const double doubt = !admitted && !std::isfinite(rival) ? kInfinity : leads ? 2.5 : 1.5;
  const std::vector<Proposal> neighbours = rounding.neighbours(anchor->point);
  if (fruitless_ > 0) {
    std::ranges::move(rounding.around(anchor->point), std::back_inserter(proposals));
    proposals.insert(proposals.end(), neighbours.begin(), neighbours.end());
  }
  choose(proposals, sure_aim, doubt * (admitted ? 1 : 3), fruitless_ > 0 ? batch / 2 : batch - 1,
         chosen);
  choose(neighbours, aim, leads && batch > 2 ? kInfinity : doubt, batch, chosen);
  if (leads && batch > 4) {
    std::ranges::move(rounding.outskirts(anchor->point), std::back_inserter(proposals));
  }
  choose(proposals, aim, leads && batch > 4 ? kInfinity : doubt, batch, chosen);
  if (chosen.empty() && leads && patience() >= 16) {
    choose(rounding.outskirts(anchor->point), aim, kInfinity, batch, chosen);
  }
  if (chosen.empty() && !admitted && demand_.budget) {  // Nothing seems to fit: try the smallest.
    Point least = space.start;
    for (const Dimension& dimension : space.dimensions) least = dimension.with(least, 0);
    if (asked_.emplace(least, forecast.error(least)).second) chosen.push_back(least);
  }
  return chosen;
}

void Search::observe(Trial trial) {
  spent_ += trial.work;
  if (!demand_.budget && trial.error < 2 * *demand_.limit) ++near_misses_;
  const std::optional<std::size_t> earlier = best_;
  trials_.push_back(std::move(trial));
  find_best();
  if (best_ == earlier) {
    trials_.back().candidate.reset();
    ++fruitless_;
    return;
  }
  // A slight gain is kept, but it earns no more patience than it is worth.
  const auto figure = [&](const Trial& each) {
    return demand_.budget.has_value() == demand_.admits(each) ? each.error : each.cost;
  };
  const bool slight =
      earlier && !demand_.is_noisy() &&
      demand_.admits(*best()) == demand_.admits(trials_[*earlier]) &&
      figure(*best()) > (patience() < 16 ? 0.98 : 0.998) * figure(trials_[*earlier]);
  fruitless_ = slight ? fruitless_ + 1 : 0;
  if (earlier) trials_[*earlier].candidate.reset();
}

void Search::correct_best(const Verdict& verdict) {
  Trial& trial = trials_[best() - trials_.data()];
  const double ratio = trial.error > 0 ? verdict.error / trial.error : 1;
  trial.error = verdict.error;
  trial.accuracy = verdict.accuracy;
  if (std::isinf(verdict.error)) {
    trial.failure = "its outputs leave what is allowed";
    best_.reset();
    return find_best();
  }
  if (trial.breach.empty() && !verdict.breach.empty()) {
    trial.breach = verdict.breach;
    return find_best();
  }
  if (ratio <= 1 || (!demand_.budget && demand_.admits(trial))) return;
  // The others were read on the same sample, and have most likely been flattered as much.
  for (Trial& other : trials_) {
    if (!other.accuracy) other.error *= ratio;
  }
  find_best();
  if (!demand_.budget && ++corrections_ <= 8) fruitless_ = std::min(fruitless_, patience() / 2);
}

}  // namespace bitbudget
