#include "map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bitbudget::kohonen {

Lattice::Lattice(std::span<const Axis> axes, const Counts& counts) : strides_(axes.size()) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const Grid& grid = grids_.emplace_back(axes[axis], counts[axis]);
    pitches_.push_back(grid.code(1));
    const auto place = [&](std::int64_t code) {
      return grid.position(static_cast<double>(std::min(code, axes[axis].last)));
    };
    std::vector<std::int64_t> edges = grid.edges();
    edges.push_back(axes[axis].last + 1);
    std::vector<Interval>& extents = extents_.emplace_back();
    for (std::int64_t cell = 0; cell < counts[axis]; ++cell) {
      extents.push_back({place(edges[cell]), place(edges[cell + 1] - 1)});
    }
  }
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    strides_[axis] = static_cast<std::int64_t>(size_);
    size_ *= counts[axis];
  }
  indices_.resize(size_);
  for (std::size_t cell = 0; cell < size_; ++cell) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      indices_[cell][axis] = static_cast<std::int32_t>(cell / strides_[axis] % counts[axis]);
    }
  }
}

Position Lattice::inside(std::size_t cell, const Position& offset) const {
  Position position{};
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    const Interval extent = extents_[axis][index(cell, axis)];
    position[axis] = extent.low + extent.width() * (offset[axis] + 1) / 2;
  }
  return position;
}

std::size_t Lattice::cell_at(const Position& position) const {
  std::size_t cell = 0;
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    const auto along = static_cast<std::int64_t>(position[axis]);
    cell += std::clamp<std::int64_t>(along, 0, count(axis) - 1) * stride(axis);
  }
  return cell;
}

Map::Map(Lattice cells, std::size_t output_count, Centres kind)
    : lattice(std::move(cells)),
      outputs(output_count),
      centring(kind),
      centres(lattice.size()),
      local_maps(lattice.size() * outputs) {
  for (std::size_t cell = 0; cell < lattice.size(); ++cell) centres[cell] = lattice.inside(cell);
}

std::size_t Map::winner(const Position& position) const {
  if (centring == Centres::lattice) return lattice.cell_at(position);
  std::array<std::size_t, 1 << kMostInputs> around{
      lattice.cell_at(position - Position{0.5, 0.5, 0.5, 0.5})};
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    if (lattice.index(around[0], axis) + 1 == lattice.count(axis)) continue;
    for (std::size_t i = 0; i < count; ++i) around[count + i] = around[i] + lattice.stride(axis);
    count *= 2;
  }
  std::size_t nearest = around[0];
  double least = std::numeric_limits<double>::infinity();
  for (const std::size_t neuron : std::span(around).first(count)) {
    const Position gap = position - centres[neuron];
    if (const double distance = dot(gap, gap); distance < least) {
      least = distance;
      nearest = neuron;
    }
  }
  return nearest;
}

Pairs answers(const Map& map, std::span<const Question> questions) {
  const std::vector<double> column(questions.size());
  Pairs pairs{Columns(map.lattice.axes(), column), Columns(map.outputs, column)};
  for (std::size_t row = 0; row < questions.size(); ++row) {
    const auto& [neuron, position] = questions[row];
    for (std::size_t axis = 0; axis < map.lattice.axes(); ++axis) {
      pairs.codes[axis][row] = position[axis] * map.lattice.pitch(axis);
    }
    const Position offset = position - map.centres[neuron];
    for (std::size_t port = 0; port < map.outputs; ++port) {
      pairs.outputs[port][row] = map.maps_of(neuron)[port].at(offset);
    }
  }
  return pairs;
}

}  // namespace bitbudget::kohonen
