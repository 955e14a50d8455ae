#pragma once

#include <bitbudget/ranges.hpp>
#include <bitbudget/target.hpp>
#include <vector>

namespace bitbudget {

/// A function's error in equal cells over its first one or two inputs, from a sample of each cell.
/// Any further inputs vary within the cell.
struct ErrorMap {
  struct Axis {
    Interval raw;  ///< An integer's reaches half a code past each end.
    std::size_t cells = 0;
  };
  /// Per cell, with the first axis running fastest. NaN where no error is finite.
  struct Layer {
    std::vector<double> least;
    std::vector<double> mean;
    std::vector<double> worst;
  };
  std::vector<Axis> axes;
  std::vector<Layer> layers;  ///< One per output, or one in all for an Inverse.
};

ErrorMap map_errors(const ProvenKernel& proven, const Target& target);

}  // namespace bitbudget
