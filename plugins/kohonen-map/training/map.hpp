#pragma once

#include <array>
#include <bitbudget/grid.hpp>
#include <span>
#include <vector>

namespace bitbudget::kohonen {

constexpr std::size_t kMostInputs = 4;

/// A point or a direction in the input space, in cells. Entries past the last axis are zero.
using Position = std::array<double, kMostInputs>;
using Counts = std::vector<std::int64_t>;

inline double dot(const Position& a, const Position& b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

/// a + factor * b
inline Position moved(Position a, double factor, const Position& b) {
  for (std::size_t axis = 0; axis < kMostInputs; ++axis) a[axis] += factor * b[axis];
  return a;
}

inline Position operator-(const Position& a, const Position& b) { return moved(a, -1, b); }

/// One cell per neuron, numbered with the last axis fastest.
class Lattice {
 public:
  Lattice(std::span<const Axis> axes, const Counts& counts);

  [[nodiscard]] std::size_t axes() const { return grids_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Grid& grid(std::size_t axis) const { return grids_[axis]; }
  [[nodiscard]] std::int64_t count(std::size_t axis) const { return grids_[axis].cells(); }
  [[nodiscard]] std::int64_t stride(std::size_t axis) const { return strides_[axis]; }
  /// Codes per cell.
  [[nodiscard]] double pitch(std::size_t axis) const { return pitches_[axis]; }
  /// A cell's number along one axis.
  [[nodiscard]] std::int64_t index(std::size_t cell, std::size_t axis) const {
    return indices_[cell][axis];
  }
  /// A point of a cell: an `offset` of -1 stands for its first code, and 1 for its last.
  [[nodiscard]] Position inside(std::size_t cell, const Position& offset = {}) const;
  [[nodiscard]] std::size_t cell_at(const Position& position) const;

 private:
  std::vector<Grid> grids_;
  std::vector<std::int64_t> strides_;
  std::vector<double> pitches_;
  std::vector<std::vector<Interval>> extents_;
  std::vector<std::array<std::int32_t, kMostInputs>> indices_;
  std::size_t size_ = 1;
};

/// One output of one neuron: an entry of theta, and its row of A.
struct LocalMap {
  double value = 0;
  Position slope{};

  [[nodiscard]] double at(const Position& offset) const { return value + dot(slope, offset); }
};

enum class Centres { lattice, learned };

/// The winner s answers theta_s + A_s (u - w_s).
struct Map {
  /// Each neuron starts in the middle of its cell, and answers zero.
  Map(Lattice cells, std::size_t output_count, Centres kind);

  [[nodiscard]] std::span<LocalMap> maps_of(std::size_t neuron) {
    return {&local_maps[neuron * outputs], outputs};
  }
  [[nodiscard]] std::span<const LocalMap> maps_of(std::size_t neuron) const {
    return {&local_maps[neuron * outputs], outputs};
  }
  /// The cell's own neuron. With learned centres, the nearest of the 2^axes around the position.
  [[nodiscard]] std::size_t winner(const Position& position) const;

  Lattice lattice;
  std::size_t outputs;
  Centres centring;
  std::vector<Position> centres;
  std::vector<LocalMap> local_maps;
};

/// Rows of inputs with their outputs: per axis in codes, and per channel in output units.
struct Pairs {
  Columns codes;
  Columns outputs;
};

/// A position put to one neuron.
struct Question {
  std::size_t neuron = 0;
  Position position{};
};

Pairs answers(const Map& map, std::span<const Question> questions);

}  // namespace bitbudget::kohonen
