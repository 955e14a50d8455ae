#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <em/mixture.hpp>
#include <limits>

namespace bitbudget::testing {

/// The least seconds of several runs.
struct Timing {
  double wall = std::numeric_limits<double>::infinity();
  double processor = wall;

  template <class Work>
  void measure(const Work& work) {
    const auto wall_start = std::chrono::steady_clock::now();
    const std::clock_t processor_start = std::clock();
    work();
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - wall_start;
    wall = std::min(wall, passed.count());
    processor =
        std::min(processor, static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC);
  }
};

struct TimedStep {
  Timing timing;
  double log_likelihood = 0;  ///< After the step: it shows that all did the same work.
};

TimedStep armadillo_step(const em::Mixture& start, const em::Rows& rows, int runs);

}  // namespace bitbudget::testing
