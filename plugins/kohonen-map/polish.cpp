#include "polish.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bitbudget::kohonen {
namespace {

constexpr std::size_t kBatchRows = 1024;

/// An even grid of offsets within a cell, from -1 to 1 along each axis.
std::vector<Position> probes(std::size_t axes, int per_axis) {
  std::vector<double> line(per_axis);
  for (int i = 0; i < per_axis; ++i) line[i] = 2.0 * i / (per_axis - 1) - 1;
  const Columns grid = all_combinations(Columns(axes, line));
  std::vector<Position> offsets(row_count(grid));
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    for (std::size_t axis = 0; axis < axes; ++axis) offsets[row][axis] = grid[axis][row];
  }
  return offsets;
}

/// Calls visit(cell, misses, first row) with the misses at each cell's probes.
template <class Visit>
void probe(const Map& map, const ProblemTeacher& teacher, std::span<const std::size_t> cells,
           std::span<const Position> offsets, const Visit& visit) {
  const std::size_t batch = kBatchRows / offsets.size() + 1;
  for (std::size_t first = 0; first < cells.size(); first += batch) {
    const auto part = cells.subspan(first, std::min(batch, cells.size() - first));
    std::vector<Question> questions;
    for (const std::size_t cell : part) {
      for (const Position& offset : offsets) {
        const Position position = map.lattice.inside(cell, offset);
        questions.push_back(
            {map.centring == Centres::learned ? map.winner(position) : cell, position});
      }
    }
    const Columns misses = teacher.misses(answers(map, questions));
    for (std::size_t i = 0; i < part.size(); ++i) visit(part[i], misses, i * offsets.size());
  }
}

std::vector<std::size_t> all_cells(const Map& map) {
  std::vector<std::size_t> cells(map.lattice.size());
  std::iota(cells.begin(), cells.end(), 0);
  return cells;
}

/// Up to four quantities, each linear in the offset.
struct Plane {
  Position value{};
  std::array<Position, kMostInputs> per_axis{};
  double error = std::numeric_limits<double>::infinity();
};

/// Weighted least squares, for weights that add up to 1.
Plane fit_plane(std::span<const Position> offsets, std::span<const Position> wanted,
                std::span<const double> weights, std::size_t axes) {
  Plane plane;
  Position mean{};
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    mean = moved(mean, weights[row], offsets[row]);
    plane.value = moved(plane.value, weights[row], wanted[row]);
  }
  std::array<Position, kMostInputs> spread{};
  auto& slopes = plane.per_axis;
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    const Position offset = offsets[row] - mean;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      spread[axis] = moved(spread[axis], weights[row] * offset[axis], offset);
      slopes[axis] = moved(slopes[axis], weights[row] * offset[axis], wanted[row]);
    }
  }
  for (std::size_t pivot = 0; pivot < axes; ++pivot) {  // Gauss-Jordan.
    const double scale = 1 / (spread[pivot][pivot] + 1e-12);
    spread[pivot] = moved({}, scale, spread[pivot]);
    slopes[pivot] = moved({}, scale, slopes[pivot]);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (axis == pivot) continue;
      slopes[axis] = moved(slopes[axis], -spread[axis][pivot], slopes[pivot]);
      spread[axis] = moved(spread[axis], -spread[axis][pivot], spread[pivot]);
    }
  }
  for (std::size_t axis = 0; axis < axes; ++axis) {
    plane.value = moved(plane.value, -mean[axis], slopes[axis]);
  }
  return plane;
}

/// The plane whose largest distance from `wanted` is least, by Lawson's reweighting. Core's
/// `minimax` bounds one quantity, where an arm's miss is the length of a vector.
Plane minimax_plane(std::span<const Position> offsets, std::span<const Position> wanted,
                    std::size_t axes, int rounds) {
  Plane best;
  std::vector<double> weights(offsets.size(), 1 / static_cast<double>(offsets.size()));
  for (int round = 0; round < rounds; ++round) {
    Plane plane = fit_plane(offsets, wanted, weights, axes);
    plane.error = 0;
    double mean = 0;
    for (std::size_t row = 0; row < offsets.size(); ++row) {
      Position rest = wanted[row] - plane.value;
      for (std::size_t axis = 0; axis < axes; ++axis) {
        rest = moved(rest, -offsets[row][axis], plane.per_axis[axis]);
      }
      const double distance = std::sqrt(dot(rest, rest));
      plane.error = std::max(plane.error, distance);
      weights[row] *= distance;
      mean += weights[row];
    }
    if (std::isnan(mean)) break;
    if (plane.error < best.error) best = plane;
    if (best.error <= 1.01 * mean || mean == 0) break;  // The mean bounds the optimum from below.
    for (double& weight : weights) weight /= mean;
  }
  return best;
}

/// Polishes some cells, and notes the errors that they are left with.
void polish_cells(Map& map, const ProblemTeacher& teacher, std::span<const std::size_t> cells,
                  int probes_per_axis, int rounds, std::vector<double>& errors) {
  const std::size_t axes = map.lattice.axes();
  const std::vector<Position> offsets = probes(axes, probes_per_axis);
  std::vector<Position> wanted(offsets.size());
  const auto mend = [&](std::size_t cell, const Columns& misses, std::size_t first) {
    const Position reach = map.lattice.inside(cell, {1, 1, 1, 1}) - map.centres[cell];
    const auto fit = [&](std::span<const std::vector<double>> parts) {
      for (std::size_t row = 0; row < offsets.size(); ++row) {
        for (std::size_t i = 0; i < parts.size(); ++i) wanted[row][i] = parts[i][first + row];
      }
      const Plane plane = minimax_plane(offsets, wanted, axes, rounds);
      if (std::isfinite(plane.error)) errors[cell] = std::max(errors[cell], plane.error);
      return plane;
    };
    errors[cell] = 0;
    const Plane move = teacher.moves() ? fit(misses) : Plane{};
    for (std::size_t port = 0; port < map.outputs; ++port) {
      LocalMap& local = map.maps_of(cell)[port];
      const Plane plane = teacher.moves() ? move : fit({&misses[port], 1});
      Position response{teacher.allowance(port)};  // Of this output, to a unit of each miss.
      for (std::size_t axis = 0; teacher.moves() && axis < axes; ++axis) {
        response[axis] =
            local.slope[axis] / (map.lattice.pitch(axis) * teacher.problem().axes()[axis].step);
      }
      local.value += dot(response, plane.value);
      for (std::size_t axis = 0; axis < axes; ++axis) {
        if (reach[axis] > 0) local.slope[axis] += dot(response, plane.per_axis[axis]) / reach[axis];
      }
    }
  };
  probe(map, teacher, cells, offsets, mend);
}

}  // namespace

void polish(Map& map, const ProblemTeacher& teacher) {
  // All cells get a rough pass. Those that may decide the error get a thorough one.
  constexpr std::array kThoroughProbes{17, 7, 5, 4};
  std::vector<std::size_t> cells = all_cells(map);
  std::vector<double> errors(cells.size());
  polish_cells(map, teacher, cells, 3, 6, errors);
  const double notable = 0.8 * std::ranges::max(errors);
  std::erase_if(cells, [&](std::size_t cell) { return errors[cell] < notable; });
  polish_cells(map, teacher, cells, kThoroughProbes.at(map.lattice.axes() - 1), 32, errors);
}

double largest_error(const Map& map, const ProblemTeacher& teacher) {
  const std::vector<Position> offsets = probes(map.lattice.axes(), 3);
  double largest = 0;
  probe(map, teacher, all_cells(map), offsets,
        [&](std::size_t /*cell*/, const Columns& misses, std::size_t first) {
          for (std::size_t row = first; row < first + offsets.size(); ++row) {
            largest = std::fmax(largest, teacher.error(misses, row));
          }
        });
  return largest;
}

}  // namespace bitbudget::kohonen
