// The table that people write by hand: the target's values on an even grid, read directly or
// interpolated linearly along each axis. It is the baseline, so it uses no tricks.

#include <algorithm>
#include <bitbudget/grid.hpp>
#include <bitbudget/plugin.hpp>
#include <bitbudget/quantize.hpp>
#include <cmath>

namespace bitbudget {
namespace {

constexpr std::size_t kMostInputs = 4;
constexpr double kMostEntries = 1 << 22;
constexpr int kGuardBits = 4;

/// The values of one output at all nodes, with the last axis fastest.
struct Nodes {
  std::vector<double> values;
  std::vector<std::int64_t> strides;

  /// Visits the first node of each line along an axis.
  template <class Visit>
  void each_line(std::size_t axis, const Visit& visit) const {
    const auto size = static_cast<std::int64_t>(values.size());
    const std::int64_t block = axis == 0 ? size : strides[axis - 1];
    for (std::int64_t outer = 0; outer < size; outer += block) {
      for (std::int64_t inner = 0; inner < strides[axis]; ++inner) visit(outer + inner);
    }
  }

  [[nodiscard]] double steepest(std::size_t axis, std::int64_t cells) const {
    double step = 0;
    each_line(axis, [&](std::int64_t first) {
      for (std::int64_t i = first; i < first + cells * strides[axis]; i += strides[axis]) {
        step = std::max(step, std::abs(values[i + strides[axis]] - values[i]));
      }
    });
    return step;
  }
};

/// Blends the corners of a cell pairwise, axis by axis. `value_bits` is the corners' magnitude.
Fixed interpolate(std::vector<Value> corners, std::span<const Grid::Place> places, int value_bits) {
  int kept = 0;
  for (std::size_t axis = places.size(); axis-- > 0;) {
    const int bits = places[axis].fraction_bits;
    // All of the product while it fits in 32 bits; otherwise just the guard bits.
    const int keep = value_bits + kept + bits <= 30 ? bits : std::clamp(kGuardBits - kept, 0, bits);
    for (std::size_t i = 0; i < corners.size() / 2; ++i) {
      const Value low = corners[2 * i];
      const Value rise = corners[2 * i + 1] - low;
      corners[i] = (low << keep) + ((rise * places[axis].fraction) >> (bits - keep));
    }
    corners.resize(corners.size() / 2);
    kept += keep;
  }
  return {corners.front(), kept};
}

class LookupTable final : public Approximator {
 public:
  explicit LookupTable(const Problem& problem) : problem_(problem), axes_(problem.axes()) {
    if (axes_.empty() || axes_.size() > kMostInputs) throw Unsuitable("it takes 1 to 4 inputs");
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list{Parameter::choice("interpolation", {"none", "linear"}),
                                Parameter::width("value_bits", {1, 32}, 16)};
    const double longest = axes_.size() == 1 ? 1 << 17 : 1 << 12;
    for (const Axis& axis : axes_) {
      const double most = std::min(static_cast<double>(axis.last) + 1, longest);
      list.push_back(Parameter::count(axes_.size() == 1 ? "cells" : "cells." + axis.name, {1, most},
                                      axes_.size() == 1 ? 16 : 4));
    }
    return list;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    double entries = 1;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      entries *= point[kCells + axis] + point[kLinear];
    }
    return {problem_.channels().size(), TableSize{entries, point[kBits]}};
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    if (tables(point).front().entries > kMostEntries) throw KernelError("the table is too large");
    const bool linear = point[kLinear] == 1;
    Approximation result;
    std::vector<Grid> grids;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      grids.emplace_back(axes_[axis], std::llround(point[kCells + axis]));
      result.edges.push_back(grids.back().edges());
    }
    const std::vector<Nodes> nodes = sample_nodes(grids, linear);
    std::vector<FixedFormat> formats;
    formats.reserve(nodes.size());
    for (const Nodes& each : nodes) {
      formats.push_back(FixedFormat::holding(each.values, static_cast<int>(point[kBits])));
    }

    std::vector<Grid::Place> places;
    Value first = 0;
    std::vector<std::int64_t> offsets{0};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const int bits = linear ? fraction_bits(nodes, formats, axis, grids[axis].cells()) : 0;
      places.push_back(grids[axis].locate(inputs[axis], bits));
      first = first + places.back().cell * nodes.front().strides[axis];
    }
    for (std::size_t axis = axes_.size(); linear && axis-- > 0;) {
      for (std::size_t i = 0, count = offsets.size(); i < count; ++i) {
        offsets.push_back(offsets[i] + nodes.front().strides[axis]);
      }
    }
    for (std::size_t port = 0; port < nodes.size(); ++port) {
      const std::string& name = problem_.channels()[port].port.name;
      const TableRef table =
          builder.table(name + "_values", name + (linear ? " at each node" : " in each cell"),
                        formats[port].codes(nodes[port].values), formats[port].bits);
      std::vector<Value> corners;
      corners.reserve(offsets.size());
      for (const std::int64_t offset : offsets) corners.push_back(table[first + offset]);
      Fixed value = linear ? interpolate(corners, places, formats[port].bits) : Fixed{corners[0]};
      value.fraction_bits += formats[port].fraction_bits;
      result.outputs.push_back(value);
    }
    return result;
  }

 private:
  enum : std::size_t { kLinear, kBits, kCells };

  /// Enough that the fraction's own rounding stays below that of the values.
  static int fraction_bits(std::span<const Nodes> nodes, std::span<const FixedFormat> formats,
                           std::size_t axis, std::int64_t cells) {
    int bits = 1;
    for (std::size_t port = 0; port < nodes.size(); ++port) {
      const double steps =
          std::ldexp(nodes[port].steepest(axis, cells), formats[port].fraction_bits);
      bits = std::max(bits, std::ilogb(steps + 1) + kGuardBits);
    }
    return std::min(bits, 26);
  }

  [[nodiscard]] std::vector<Nodes> sample_nodes(std::span<const Grid> grids, bool linear) const {
    Columns codes(grids.size());
    std::vector<std::int64_t> strides(grids.size(), 1);
    for (std::size_t axis = grids.size(); axis-- > 0;) {
      const auto last = static_cast<double>(axes_[axis].last);
      const auto node = [&](std::int64_t i) { return grids[axis].code(static_cast<double>(i)); };
      for (std::int64_t i = 0; i < grids[axis].cells() + (linear ? 1 : 0); ++i) {
        const double middle = (std::ceil(node(i)) + std::min(std::ceil(node(i + 1)) - 1, last)) / 2;
        codes[axis].push_back(linear ? node(i) : middle);
      }
      if (axis > 0) strides[axis - 1] = strides[axis] * std::ssize(codes[axis]);
    }
    std::vector<Nodes> all;
    for (auto& values : problem_.at(all_combinations(codes)).wanted) {
      all.push_back({std::move(values), strides});
      for (std::size_t axis = 0; linear && axis < grids.size(); ++axis) {
        extend(all.back(), axis, codes[axis]);
      }
    }
    return all;
  }

  /// The last node lies past the last code, where the target is unknown: continue the last chord.
  void extend(Nodes& nodes, std::size_t axis, std::span<const double> codes) const {
    const std::int64_t end = std::ssize(codes) - 1;
    const double known = static_cast<double>(axes_[axis].last) - codes[end - 1];
    if (known <= 0) return;
    const double stretch = (codes[end] - codes[end - 1]) / known;
    nodes.each_line(axis, [&](std::int64_t first) {
      const double before = nodes.values[first + (end - 1) * nodes.strides[axis]];
      double& value = nodes.values[first + end * nodes.strides[axis]];
      value = before + (value - before) * stretch;
    });
  }

  const Problem& problem_;
  const std::vector<Axis>& axes_;
};

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  using Type = bitbudget::Option::Type;
  offers.approximators.push_back(
      {"lookup-table",
       "The plain direct or multilinear table, for 1 to 4 inputs",
       {{"interpolation", Type::parameter, "", "'none' or 'linear'"},
        {"cells", Type::parameter, "", "Cells per input: one number, or a list"},
        {"value_bits", Type::parameter, "", "Bits per entry"}},
       [](const bitbudget::Problem& problem, const bitbudget::Settings&) {
         return std::make_unique<bitbudget::LookupTable>(problem);
       }});
}
