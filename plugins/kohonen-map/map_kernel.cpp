#include "map_kernel.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget::kohonen {
namespace {

constexpr int kGuardBits = 3;
constexpr int kMostOffsetBits = 26;
constexpr int kDistanceBits = 12;  // Of a cell. Four squares of these fit in 32 bits.

/// The winning neuron, and per axis how far the input lies from that neuron's anchor.
struct Winner {
  Value neuron;
  std::vector<Fixed> offsets;
  Columns anchors;  ///< Per axis and neuron, in cells.
};

/// Enough that the offsets' own rounding stays below that of theta.
int offset_bits(const Map& map, const Columns& slopes, const Precision& precision) {
  const std::vector<Stored> values =
      store(values_of(map), static_cast<int>(precision.value_bits), precision.ranges);
  double steps = 0;
  for (std::size_t entry = 0; entry < slopes.size(); ++entry) {
    const auto [low, high] = std::ranges::minmax(slopes[entry]);
    steps = std::max(steps, std::max(-low, high) / values[entry / map.lattice.axes()].resolution());
  }
  return std::min(std::ilogb(steps + 1) + 1 + kGuardBits, kMostOffsetBits);
}

/// Anchors lie at the cells' low corners, so that an offset is just the position's fraction.
Winner own_cell(const Lattice& lattice, std::span<const Value> inputs, int bits) {
  Winner winner;
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    const Grid::Place place = lattice.grid(axis).locate(inputs[axis], bits);
    winner.neuron = winner.neuron + place.cell * lattice.stride(axis);
    winner.offsets.push_back({place.fraction, place.fraction_bits});
    std::vector<double>& anchors = winner.anchors.emplace_back(lattice.size());
    for (std::size_t cell = 0; cell < lattice.size(); ++cell) {
      anchors[cell] = static_cast<double>(lattice.index(cell, axis));
    }
  }
  return winner;
}

/// As Map::winner. The anchors are the rounded centres.
Winner nearest_centre(const Map& map, const Precision& precision, const Problem& problem,
                      Builder& builder, std::span<const Value> inputs, int bits) {
  const Lattice& lattice = map.lattice;
  const std::vector<Stored> centres =
      store(centres_of(map), static_cast<int>(precision.centre_bits), precision.ranges);
  bits = std::max(bits, kDistanceBits);
  const std::int64_t cell = std::int64_t{1} << bits;
  Winner winner;
  std::vector<StoredTable> tables;
  std::vector<Value> positions;
  std::vector<Value> around{0};
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    const std::string& name = problem.axes()[axis].name;
    tables.emplace_back(builder, name + "_centres", "w: each neuron's " + name, centres[axis]);
    const Grid::Place place = lattice.grid(axis).locate(inputs[axis], bits);
    positions.push_back((place.cell << bits) + scaled(place.fraction, bits - place.fraction_bits));
    const Value below = max(positions[axis] - cell / 2, 0) >> bits;
    for (std::size_t i = 0, count = around.size(); i < count; ++i) {
      around.push_back(around[i] + min(below + 1, lattice.count(axis) - 1) * lattice.stride(axis));
      around[i] = around[i] + min(below, lattice.count(axis) - 1) * lattice.stride(axis);
    }
    std::vector<double>& anchors = winner.anchors.emplace_back(lattice.size());
    for (std::size_t neuron = 0; neuron < lattice.size(); ++neuron) {
      anchors[neuron] =
          std::ldexp(std::floor(std::ldexp(centres[axis].value(neuron), bits)), -bits);
    }
  }
  const auto offset = [&](Value neuron, std::size_t axis) {
    const Value centre = scaled(tables[axis][neuron], bits - centres[axis].fraction_bits);
    return clamp(positions[axis] - centre, -2 * cell, 2 * cell);
  };
  Value least = INT32_MAX;
  for (const Value neuron : around) {
    Value distance = 0;
    for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
      const Value gap = offset(neuron, axis) >> (bits - kDistanceBits);
      distance = distance + gap * gap;
    }
    winner.neuron = select(distance < least, neuron, winner.neuron);
    least = min(distance, least);
  }
  for (std::size_t axis = 0; axis < lattice.axes(); ++axis) {
    winner.offsets.push_back({offset(winner.neuron, axis), bits});
  }
  return winner;
}

/// Theta at the anchors. Carried there along the rounded A, it stays right at the true centres.
Columns anchored_values(const Map& map, const Columns& anchors, std::span<const Stored> slopes) {
  Columns values = values_of(map);
  const std::size_t axes = map.lattice.axes();
  for (std::size_t entry = 0; entry < slopes.size(); ++entry) {
    const std::size_t axis = entry % axes;
    for (std::size_t neuron = 0; neuron < map.lattice.size(); ++neuron) {
      values[entry / axes][neuron] +=
          slopes[entry].value(neuron) * (anchors[axis][neuron] - map.centres[neuron][axis]);
    }
  }
  return values;
}

}  // namespace

Approximation write_map(const Map& map, const Precision& precision, const Problem& problem,
                        Builder& builder, std::span<const Value> inputs) {
  const Columns exact_slopes = slopes_of(map);
  const int bits = offset_bits(map, exact_slopes, precision);
  const Winner winner = map.centring == Centres::lattice
                            ? own_cell(map.lattice, inputs, bits)
                            : nearest_centre(map, precision, problem, builder, inputs, bits);
  const std::vector<Stored> slopes =
      store(exact_slopes, static_cast<int>(precision.slope_bits), precision.ranges);
  const std::vector<Stored> values =
      store(anchored_values(map, winner.anchors, slopes), static_cast<int>(precision.value_bits),
            precision.ranges);
  const int guard = precision.ranges == Ranges::group ? kGuardBits : 0;  // A stored step has some.
  const std::size_t axes = map.lattice.axes();
  Approximation result;
  for (std::size_t port = 0; port < map.outputs; ++port) {
    const std::string& name = problem.channels()[port].port.name;
    const StoredTable value(builder, name + "_values", "theta: each neuron's " + name,
                            values[port]);
    Fixed sum{value[winner.neuron] << guard, values[port].fraction_bits + guard};
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const Stored& stored = slopes[port * axes + axis];
      const Fixed& offset = winner.offsets[axis];
      const std::string suffix = "_per_" + problem.axes()[axis].name;
      const StoredTable slope(builder, name + suffix, "A: each neuron's rise over one cell",
                              stored);
      const int shift = sum.fraction_bits - stored.fraction_bits - offset.fraction_bits;
      sum.value = sum.value + scaled(slope[winner.neuron] * offset.value, std::max(shift, -62));
    }
    result.outputs.push_back(sum);
  }
  for (std::size_t axis = 0; axis < axes; ++axis) {
    result.edges.push_back(map.lattice.grid(axis).edges());
  }
  return result;
}

}  // namespace bitbudget::kohonen
