#include <algorithm>
#include <cmath>
#include <map>

#include "sampled.hpp"
#include "slips.hpp"

namespace bitbudget::samples {
namespace {

/// Per axis, how many rows apart two neighbours are.
std::vector<std::size_t> strides_of(const Columns& axes) {
  std::vector<std::size_t> strides(axes.size(), 1);
  for (std::size_t axis = axes.size() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * axes[axis].size();
  return strides;
}

struct Corner {
  std::size_t row = 0;
  double weight = 1;
};

class Multilinear final : public Sampled {
 public:
  Multilinear(Rows rows, Columns axes)
      : Sampled(std::move(rows)), axes_(std::move(axes)), strides_(strides_of(axes_)) {}

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    return each_cell(inputs, &Multilinear::blend);
  }
  [[nodiscard]] Columns doubt(const Columns& inputs) const override {
    return each_cell(inputs, &Multilinear::room);
  }

 private:
  using Corners = std::span<const Corner>;

  [[nodiscard]] double at(std::size_t output, Corners corners, Corner corner) const {
    const auto& y = data().outputs[output];
    const double first = y[corners[0].row];
    return unwrapped(data().ports.outputs[output], y[corner.row], first);
  }

  [[nodiscard]] double blend(std::size_t output, Corners corners) const {
    const double base = at(output, corners, std::ranges::max(corners, {}, &Corner::weight));
    double sum = 0;
    for (const Corner& corner : corners)
      sum += corner.weight * (at(output, corners, corner) - base);
    return base + sum;
  }

  /// The way to the highest or lowest corner, whichever is shorter. A corner fades out towards the
  /// faces opposite it, so that neighbouring cells agree there.
  [[nodiscard]] double room(std::size_t output, Corners corners) const {
    const double middle = blend(output, corners);
    double up = 0;
    double down = 0;
    for (const Corner& corner : corners) {
      const double fade = std::min(1.0, corner.weight * static_cast<double>(corners.size()));
      const double way = fade * (at(output, corners, corner) - middle);
      up = std::max(up, way);
      down = std::max(down, -way);
    }
    return std::min(up, down);
  }

  [[nodiscard]] Columns each_cell(const Columns& inputs,
                                  double (Multilinear::*measure)(std::size_t, Corners)
                                      const) const {
    Columns results(data().outputs.size(), std::vector<double>(row_count(inputs)));
    std::vector<Corner> corners(std::size_t{1} << axes_.size());
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      corners[0] = {};
      for (std::size_t axis = 0, count = 1; axis < axes_.size(); ++axis, count *= 2) {
        const auto& knots = axes_[axis];
        const double x = std::clamp(inputs[axis][row], knots.front(), knots.back());
        const std::size_t cell = cell_of(knots, x);
        const double t = (x - knots[cell]) / (knots[cell + 1] - knots[cell]);
        for (std::size_t i = 0; i < count; ++i) {
          const auto [first, weight] = corners[i];
          corners[i] = {first + cell * strides_[axis], weight * (1 - t)};
          corners[count + i] = {first + (cell + 1) * strides_[axis], weight * t};
        }
      }
      for (std::size_t output = 0; output < results.size(); ++output)
        results[output][row] = (this->*measure)(output, corners);
    }
    return results;
  }

  Columns axes_;
  std::vector<std::size_t> strides_;
};

void unwrap(Rows& rows, std::size_t output, std::span<const std::size_t> strides) {
  auto& y = rows.outputs[output];
  for (std::size_t row = 1; row < y.size(); ++row) {
    const auto back = std::ranges::find_if(strides, [&](auto stride) { return row % stride == 0; });
    y[row] = unwrapped(rows.ports.outputs[output], y[row], y[row - *back]);
  }
}

/// A slip stands out along every axis that is long enough to tell; a ridge does not.
std::vector<Slip> slips_in_grid(const Rows& rows, std::size_t output, const Columns& axes) {
  const auto strides = strides_of(axes);
  std::map<std::size_t, std::vector<double>> expected;
  std::size_t long_axes = 0;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::vector<double> line(axes[axis].size());
    if (line.size() < fewest_for_slips) continue;
    ++long_axes;
    const std::size_t stride = strides[axis];
    for (std::size_t first = 0; first < rows.size(); ++first) {
      if (first / stride % line.size() != 0) continue;
      for (std::size_t i = 0; i < line.size(); ++i)
        line[i] = rows.outputs[output][first + i * stride];
      for (const Slip& slip : find_slips(rows, output, axes[axis], line))
        expected[first + slip.row * stride].push_back(slip.expected);
    }
  }
  std::vector<Slip> slips;
  for (const auto& [row, values] : expected) {
    if (values.size() == long_axes) slips.push_back({row, values[0]});
  }
  return slips;
}

}  // namespace

std::unique_ptr<Target> make_grid(Rows rows, Columns axes) {
  for (std::size_t output = 0; output < rows.outputs.size(); ++output) {
    unwrap(rows, output, strides_of(axes));
    warn_of_slips(rows, output, slips_in_grid(rows, output, axes));
  }
  return std::make_unique<Multilinear>(std::move(rows), std::move(axes));
}

}  // namespace bitbudget::samples
