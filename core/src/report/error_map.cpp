#include "report/error_map.hpp"

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <limits>
#include <random>

#include "design/against.hpp"

namespace bitbudget {
namespace {

constexpr double kCurveCells = 400;
constexpr double kMapCells = 48;
/// A large kernel gets fewer points per cell, to stay near this many instructions in all.
constexpr double kWork = 2e7;
constexpr double kMostPoints = 32768;
constexpr double kFewestPerCell = 4;

ErrorMap::Axis axis_of(const KernelInput& input, double cells) {
  if (!input.type.is_integer()) return {input.range, static_cast<std::size_t>(cells)};
  const Interval raw{input.range.low - 0.5, input.range.high + 0.5};
  return {raw, static_cast<std::size_t>(std::min(cells, raw.width()))};
}

double passed_value(const Port& port, double raw) {
  if (port.type.is_integer()) return std::floor(raw + 0.5);
  return port.type.bits == 32 ? static_cast<float>(raw) : raw;
}

/// Random within each cell, since a regular grid could fall in step with a table's knots.
Columns cell_points(const Kernel& kernel, const std::vector<ErrorMap::Axis>& axes,
                    std::size_t cells, std::size_t per_cell) {
  std::mt19937 random(1);
  Columns points(kernel.inputs.size());
  std::size_t stride = per_cell;
  for (std::size_t port = 0; port < points.size(); ++port) {
    const KernelInput& input = kernel.inputs[port];
    const ErrorMap::Axis axis = port < axes.size() ? axes[port] : axis_of(input, 1);
    for (std::size_t row = 0; row < cells * per_cell; ++row) {
      double within = (random() + 0.5) * 0x1p-32;
      if (points.size() == 1) within = (row % per_cell + within) / per_cell;
      const std::size_t cell = row / stride % axis.cells;
      const double share = (cell + within) / axis.cells;
      points[port].push_back(passed_value(input, std::lerp(axis.raw.low, axis.raw.high, share)));
    }
    stride *= axis.cells;
  }
  return points;
}

ErrorMap::Layer layer_of(const std::vector<double>& errors, std::size_t per_cell) {
  ErrorMap::Layer layer;
  for (std::size_t first = 0; first < errors.size(); first += per_cell) {
    double least = std::numeric_limits<double>::quiet_NaN();
    double worst = least;
    double sum = 0;
    double count = 0;
    for (std::size_t row = first; row < first + per_cell; ++row) {
      if (!std::isfinite(errors[row])) continue;
      least = std::fmin(least, errors[row]);
      worst = std::fmax(worst, errors[row]);
      sum += errors[row];
      ++count;
    }
    layer.least.push_back(least);
    layer.mean.push_back(sum / count);
    layer.worst.push_back(worst);
  }
  return layer;
}

}  // namespace

ErrorMap map_errors(const ProvenKernel& proven, const Target& target) {
  const Kernel& kernel = proven.kernel;
  const bool curve = kernel.inputs.size() == 1;
  ErrorMap map;
  std::size_t cells = 1;
  for (std::size_t port = 0; port < (curve ? 1U : 2U); ++port) {
    map.axes.push_back(axis_of(kernel.inputs.at(port), curve ? kCurveCells : kMapCells));
    cells *= map.axes.back().cells;
  }
  const double affordable = std::min(kMostPoints, kWork / footprint(proven).instructions);
  const auto per_cell = static_cast<std::size_t>(std::max(kFewestPerCell, affordable / cells));
  const Columns points = cell_points(kernel, map.axes, cells, per_cell);
  for (const auto& errors : Against(kernel, target, points, run(kernel, points)).errors())
    map.layers.push_back(layer_of(errors, per_cell));
  return map;
}

}  // namespace bitbudget
