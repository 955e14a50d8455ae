#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>

namespace bitbudget {

/// Decides who does which point next; the clock affects nothing else. A lane is one approximator on
/// one scenario. Its points share fits, so two threads in it would wait for each other, and two
/// ranks would repeat work. For one thread at a time.
class Schedule {
 public:
  /// Add each lane's hardest points first.
  void add(std::size_t lane, std::size_t point);
  [[nodiscard]] std::size_t size() const { return total_; }

  std::optional<std::size_t> take(int rank);
  void finish(std::size_t point);
  /// Such as "3 of 20 points, about 0:42 left".
  [[nodiscard]] std::string progress() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Lane {
    std::deque<std::size_t> waiting;
    std::optional<int> owner;  ///< The rank that holds its fits.
    int running = 0;
    int finished = 0;
    double seconds = 0;  ///< Of those finished.
  };
  struct Started {
    std::size_t lane = 0;
    Clock::time_point time;
  };

  std::map<std::size_t, Lane> lanes_;
  std::map<std::size_t, Started> started_;
  Clock::time_point start_ = Clock::now();
  std::size_t total_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace bitbudget
