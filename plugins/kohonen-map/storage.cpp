#include "storage.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget::kohonen {
namespace {

constexpr int kStepBits = 5;        // So a stored step wastes at most 1/16 of the range.
constexpr int kMagnitudeBits = 30;  // Of a decoded number.

Stored with_own_range(std::span<const double> values, int bits) {
  const auto [low, high] = std::ranges::minmax(values);
  const double largest = std::max(-low, high);
  const double step = std::ldexp(high - low, -bits);
  Stored stored{{}, bits, 0, Ranges::entry};
  if (largest > 0) stored.fraction_bits = kMagnitudeBits - 1 - std::ilogb(largest);
  if (step > 0) {
    stored.fraction_bits = std::min(stored.fraction_bits, kStepBits - 1 - std::ilogb(step));
  }
  const double scale = std::ldexp(1.0, stored.fraction_bits);
  const double stride = std::max(1.0, std::ceil(step * scale));
  const double first = std::round((low + step / 2) * scale);
  const double last_code = std::ldexp(1.0, bits) - 1;
  stored.step = std::llround(stride);
  stored.low = std::llround(first);
  for (const double value : values) {
    stored.codes.push_back(
        std::llround(std::clamp((value * scale - first) / stride, 0.0, last_code)));
  }
  return stored;
}

template <class Entry>
Columns columns_of(const Map& map, std::size_t entries, const Entry& entry) {
  Columns columns(entries, std::vector<double>(map.lattice.size()));
  for (std::size_t neuron = 0; neuron < map.lattice.size(); ++neuron) {
    for (std::size_t i = 0; i < entries; ++i) columns[i][neuron] = entry(neuron, i);
  }
  return columns;
}

}  // namespace

double Stored::value(std::size_t neuron) const {
  return std::ldexp(static_cast<double>(low + codes[neuron] * step), -fraction_bits);
}

double Stored::resolution() const { return std::ldexp(static_cast<double>(step), -fraction_bits); }

std::vector<Stored> store(const Columns& group, int bits, Ranges ranges) {
  std::vector<double> extremes;
  for (const auto& column : group) {
    const auto [low, high] = std::ranges::minmax(column);
    extremes.insert(extremes.end(), {low, high});
  }
  const FixedFormat shared = FixedFormat::holding(extremes, bits);
  std::vector<Stored> entries;
  for (const auto& column : group) {
    entries.push_back(ranges == Ranges::entry
                          ? with_own_range(column, bits)
                          : Stored{shared.codes(column), bits, shared.fraction_bits});
  }
  return entries;
}

void add_tables(std::vector<TableSize>& tables, std::size_t entries, TableSize each,
                Ranges ranges) {
  tables.insert(tables.end(), entries, each);
  if (ranges == Ranges::group) return;
  tables.insert(tables.end(), entries, {1, each.bits + kStepBits + 1});
  tables.insert(tables.end(), entries, {1, kStepBits});
}

StoredTable::StoredTable(Builder& builder, const std::string& name, const std::string& meaning,
                         const Stored& stored)
    : codes_(builder.table(name, meaning, stored.codes, stored.bits)) {
  if (stored.ranges == Ranges::group) return;
  low_ = builder.number(name + "_low", "what code 0 of " + name + " stands for", stored.low);
  step_ = builder.number(name + "_step", "the step of " + name, stored.step);
}

Columns centres_of(const Map& map) {
  return columns_of(map, map.lattice.axes(), [&](std::size_t neuron, std::size_t axis) {
    return map.centres[neuron][axis];
  });
}

Columns values_of(const Map& map) {
  return columns_of(map, map.outputs, [&](std::size_t neuron, std::size_t port) {
    return map.maps_of(neuron)[port].value;
  });
}

Columns slopes_of(const Map& map) {
  const std::size_t axes = map.lattice.axes();
  return columns_of(map, map.outputs * axes, [&](std::size_t neuron, std::size_t entry) {
    return map.maps_of(neuron)[entry / axes].slope[entry % axes];
  });
}

}  // namespace bitbudget::kohonen
