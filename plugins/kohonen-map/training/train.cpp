#include "train.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bitbudget::kohonen {
namespace {

constexpr std::size_t kBatch = 128;  // Steps per call of the teacher.
constexpr double kFaintestPull = 1e-3;

/// What holds for one epoch. All rates decay exponentially.
struct Schedule {
  explicit Schedule(int epoch) {
    // Stimuli come in opposite pairs at equal rates, so that the target's bend cancels out of A.
    const int pair = epoch / 2;
    const auto decayed = [&](double first, double last) {
      return first * std::pow(last / first, 2.0 * pair / (kEpochs - 2));
    };
    centre_rate = decayed(0.1, 0.01);
    map_rate = decayed(0.9, 0.08);
    const double width = decayed(0.4, 0.1);
    neighbour_pull = std::exp(-0.5 / (width * width));
    const Position turns{std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3,
                         std::sqrt(7.0)};
    for (std::size_t axis = 0; axis < kMostInputs; ++axis) {
      offset[axis] = (epoch % 2 == 0 ? 2 : -2) * std::remainder((pair + 1) * turns[axis], 1.0);
    }
  }

  double centre_rate = 0;
  double map_rate = 0;
  double neighbour_pull = 0;  ///< The Gaussian neighbourhood, one lattice step away.
  Position offset{};          ///< Of the stimulus within each cell.
};

/// What one step moves neurons toward: u, and theta* and A* as they hold at `origin`.
struct Lesson {
  Position stimulus{};
  Position origin{};
  std::vector<LocalMap> maps;
};

Position position_of(const Lattice& lattice, const Columns& codes, std::size_t row) {
  Position position{};
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    position[axis] = codes[axis][row] / lattice.pitch(axis);
  }
  return position;
}

/// Rows `row` and `row + 1` of `truth` are the coarse move, to the winner's centre, and the fine
/// move from there to the stimulus. Returns false if they teach nothing.
bool draw_lesson(const Map& map, std::size_t winner, const Pairs& truth, std::size_t row,
                 Lesson& lesson) {
  lesson.origin = position_of(map.lattice, truth.codes, row);
  const Position move = position_of(map.lattice, truth.codes, row + 1) - lesson.origin;
  const double length = dot(move, move);
  if (!std::isfinite(length)) return false;
  const double gain = length > 1e-6 ? 1 / length : 0;
  for (std::size_t port = 0; port < map.outputs; ++port) {
    const std::vector<double>& outputs = truth.outputs[port];
    const Position& slope = map.maps_of(winner)[port].slope;
    const double surprise = outputs[row + 1] - outputs[row] - dot(slope, move);
    lesson.maps[port] = {outputs[row], moved(slope, surprise * gain, move)};
  }
  return true;
}

void pull(Map& map, std::size_t neuron, const Lesson& lesson, const Schedule& schedule,
          double strength) {
  Position& centre = map.centres[neuron];
  const double centre_rate = map.centring == Centres::learned ? strength * schedule.centre_rate : 0;
  const Position shift = moved({}, centre_rate, lesson.stimulus - centre);
  centre = moved(centre, 1, shift);
  const double rate = strength * schedule.map_rate;
  const Position offset = centre - lesson.origin;
  for (std::size_t port = 0; port < map.outputs; ++port) {
    LocalMap& local = map.maps_of(neuron)[port];
    const double carried = local.at(shift);
    local.value = carried + rate * (lesson.maps[port].at(offset) - carried);
    local.slope = moved(local.slope, rate, lesson.maps[port].slope - local.slope);
  }
}

void pull_neighbourhood(Map& map, std::size_t winner, const Lesson& lesson,
                        const Schedule& schedule) {
  pull(map, winner, lesson, schedule, 1);
  if (schedule.neighbour_pull < kFaintestPull) return;
  const Lattice& lattice = map.lattice;
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    for (const int side : {-1, 1}) {
      const std::int64_t index = lattice.index(winner, axis) + side;
      if (index < 0 || index == lattice.count(axis)) continue;
      pull(map, winner + side * lattice.stride(axis), lesson, schedule, schedule.neighbour_pull);
    }
  }
}

}  // namespace

Map grown(const Map& coarse, Lattice lattice) {
  Map fine(std::move(lattice), coarse.outputs, coarse.centring);
  const auto shrunk = [&](Position position) {
    for (std::size_t axis = 0; axis < fine.lattice.axes(); ++axis) {
      position[axis] *= fine.lattice.pitch(axis) / coarse.lattice.pitch(axis);
    }
    return position;
  };
  for (std::size_t neuron = 0; neuron < fine.lattice.size(); ++neuron) {
    const Position there = shrunk(fine.centres[neuron]);
    const std::size_t parent = coarse.winner(there);
    for (std::size_t port = 0; port < fine.outputs; ++port) {
      const LocalMap& local = coarse.maps_of(parent)[port];
      fine.maps_of(neuron)[port] = {local.at(there - coarse.centres[parent]), shrunk(local.slope)};
    }
  }
  return fine;
}

void train(Map& map, const Teacher& teacher) {
  Lesson lesson{{}, {}, std::vector<LocalMap>(map.outputs)};
  std::vector<Question> moves;
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const Schedule schedule(epoch);
    for (std::size_t first = 0; first < map.lattice.size(); first += kBatch) {
      moves.clear();
      for (std::size_t cell = first; cell < std::min(first + kBatch, map.lattice.size()); ++cell) {
        const Position stimulus = map.lattice.inside(cell, schedule.offset);
        const std::size_t winner = map.winner(stimulus);
        moves.push_back({winner, map.centres[winner]});
        moves.push_back({winner, stimulus});
      }
      const Pairs truth = teacher.correct(answers(map, moves));
      for (std::size_t row = 0; row < moves.size(); row += 2) {
        lesson.stimulus = moves[row + 1].position;
        if (draw_lesson(map, moves[row].neuron, truth, row, lesson)) {
          pull_neighbourhood(map, moves[row].neuron, lesson, schedule);
        }
      }
    }
  }
}

}  // namespace bitbudget::kohonen
