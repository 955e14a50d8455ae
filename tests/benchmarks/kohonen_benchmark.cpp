// The cost of one training step must not grow with the map.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "training/train.hpp"

namespace {

namespace kohonen = bitbudget::kohonen;

constexpr double kLastCode = (1 << 20) - 1;

/// An arm that bends mildly, and is so cheap to move that the trainer's own time shows.
class CheapArm final : public kohonen::Teacher {
 public:
  [[nodiscard]] kohonen::Pairs correct(kohonen::Pairs answers) const override {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t row = 0; row < answers.codes[axis].size(); ++row) {
        const double next = answers.outputs[(axis + 1) % 3][row];
        answers.codes[axis][row] = kLastCode * (answers.outputs[axis][row] + next * next / 8);
      }
    }
    return answers;
  }
};

kohonen::Lattice cube(std::int64_t count) {
  const std::vector<bitbudget::Axis> axes(3, {"", static_cast<std::int64_t>(kLastCode)});
  return {axes, kohonen::Counts(3, count)};
}

/// The least of a few runs, each grown from a map of half the count.
double nanoseconds_per_step(std::int64_t count, kohonen::Centres centres) {
  kohonen::Map coarse(cube(1), 3, centres);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    coarse.local_maps[axis].value = 0.5;
    coarse.local_maps[axis].slope[axis] = 1;
  }
  coarse = grown(coarse, cube(count / 2));
  train(coarse, CheapArm());
  double least = INFINITY;
  for (int run = 0; run < 3; ++run) {
    kohonen::Map map = grown(coarse, cube(count));
    const auto start = std::chrono::steady_clock::now();
    train(map, CheapArm());
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    least = std::min(least, time.count() / kohonen::kEpochs / std::pow(count, 3));
  }
  return least;
}

}  // namespace

int main() {
  fmt::print("centres  ns per step: n = 10  n = 40  ratio (wanted: at most 3)\n");
  bool met = true;
  for (const auto centres : {kohonen::Centres::lattice, kohonen::Centres::learned}) {
    const double small = nanoseconds_per_step(10, centres);
    const double large = nanoseconds_per_step(40, centres);
    fmt::print("{:7} {:20.0f} {:7.0f} {:6.2f}\n",
               centres == kohonen::Centres::lattice ? "lattice" : "learned", small, large,
               large / small);
    met = met && large <= 3 * small;
  }
  return met ? 0 : 1;
}
