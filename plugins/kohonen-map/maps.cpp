#include "maps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "polish.hpp"

namespace bitbudget::kohonen {
namespace {

constexpr std::int64_t kCoarsest = 4;

/// Powers of two, so that many maps have the same parent.
Counts parent_of(Counts counts) {
  for (std::int64_t& count : counts) {
    const auto power = std::bit_floor(static_cast<std::uint64_t>(2 * count / 3));
    count = std::min(count, std::max(kCoarsest, static_cast<std::int64_t>(power)));
  }
  return counts;
}

/// The coarsest map starts from true values. That puts an arm on the right branch.
Map seeded(Map map, const Problem& problem) {
  const std::size_t axes = map.lattice.axes();
  std::vector<Question> questions;
  for (std::size_t neuron = 0; neuron < map.lattice.size(); ++neuron) {
    questions.push_back({neuron, map.centres[neuron]});
    for (std::size_t axis = 0; axis < axes; ++axis) {
      Position aside{};
      aside[axis] = 0.25;
      questions.push_back({neuron, map.lattice.inside(neuron, aside)});
    }
  }
  const Columns wanted = problem.at(answers(map, questions).codes).wanted;
  for (std::size_t row = 0; row < questions.size(); row += axes + 1) {
    for (std::size_t port = 0; port < map.outputs; ++port) {
      LocalMap& local = map.maps_of(questions[row].neuron)[port];
      local.value = wanted[port][row];
      for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::size_t aside = row + 1 + axis;
        const double run = questions[aside].position[axis] - questions[row].position[axis];
        if (run > 0) local.slope[axis] = (wanted[port][aside] - local.value) / run;
      }
    }
  }
  return map;
}

}  // namespace

const Map& Maps::get(const Recipe& recipe) const {
  return maps_.get(recipe, [&] {
    Map map = trained(recipe.counts, recipe.centres);
    if (recipe.polished) polish(map, teacher_);
    return map;
  });
}

Map Maps::trained(const Counts& counts, Centres centres) const {
  const Problem& problem = teacher_.problem();
  Lattice lattice(problem.axes(), counts);
  const Counts parent = parent_of(counts);
  Map map = parent == counts
                ? seeded({std::move(lattice), problem.channels().size(), centres}, problem)
                : grown(get({parent, centres}), std::move(lattice));
  train(map, teacher_);
  return map;
}

double Maps::work(const Recipe& recipe) const {
  const double step = (teacher_.moves() ? 1200 : 400) +
                      150 * static_cast<double>(teacher_.problem().channels().size());
  double work = step * (kEpochs + (recipe.polished ? 2 * std::pow(3, recipe.counts.size()) : 0));
  for (const std::int64_t count : recipe.counts) work *= static_cast<double>(count);
  return work;
}

}  // namespace bitbudget::kohonen
