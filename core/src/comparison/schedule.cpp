#include "comparison/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace bitbudget {

void Schedule::add(std::size_t lane, std::size_t point) {
  lanes_[lane].waiting.push_back(point);
  ++total_;
}

std::optional<std::size_t> Schedule::take(int rank) {
  const auto is_free = [&](const Lane& lane) {
    return lane.running == 0 && lane.owner.value_or(rank) == rank;
  };
  // A lane that has not been timed may be the longest of all.
  const auto urgency = [&](const auto& entry) {
    const Lane& lane = entry.second;
    const auto waiting = static_cast<double>(lane.waiting.size());
    return std::tuple(waiting > 0, is_free(lane), lane.finished == 0,
                      waiting * lane.seconds / std::max(1, lane.finished), -lane.running);
  };
  const auto next = std::ranges::max_element(lanes_, {}, urgency);
  if (next == lanes_.end() || next->second.waiting.empty()) return std::nullopt;

  // A guest starts at the far end, whose fits have least in common with the owner's.
  Lane& lane = next->second;
  const auto place = is_free(lane) ? lane.waiting.begin() : lane.waiting.end() - 1;
  const std::size_t point = *place;
  lane.waiting.erase(place);
  if (!lane.owner) lane.owner = rank;
  ++lane.running;
  started_[point] = {next->first, Clock::now()};
  return point;
}

void Schedule::finish(std::size_t point) {
  const Started& started = started_.at(point);
  Lane& lane = lanes_.at(started.lane);
  lane.seconds += std::chrono::duration<double>(Clock::now() - started.time).count();
  --lane.running;
  ++lane.finished;
  ++finished_;
}

std::string Schedule::progress() const {
  std::string count = fmt::format("{} of {} points", finished_, total_);
  double done = 0;
  for (const auto& [index, lane] : lanes_) done += lane.seconds;
  if (done == 0) return count;
  double left = 0;
  for (const auto& [index, lane] : lanes_) {
    const double each =
        lane.finished > 0 ? lane.seconds / lane.finished : done / static_cast<double>(finished_);
    left += each * (static_cast<double>(lane.waiting.size()) + lane.running / 2.0);
  }
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  const long seconds = std::lround(std::ceil(elapsed * left / done));
  return fmt::format("{}, about {}:{:02} left", count, seconds / 60, seconds % 60);
}

}  // namespace bitbudget
