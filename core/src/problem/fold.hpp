#pragma once

#include <algorithm>
#include <bitbudget/builder.hpp>
#include <optional>
#include <vector>

namespace bitbudget {

/// A mirror on one axis. Folded code 0 is the first code at or above its centre.
struct Fold {
  std::size_t axis = 0;
  std::int64_t twice_centre = 0;  ///< A code and its mirror image add up to this.
  /// Per channel: what a value and its mirror image add up to if it is odd; nothing if it is even.
  std::vector<std::optional<double>> sums;

  [[nodiscard]] std::int64_t first_above() const { return (twice_centre + 1) / 2; }
  [[nodiscard]] std::int64_t mirrored(std::int64_t code) const { return twice_centre - code; }
  [[nodiscard]] std::int64_t folded(std::int64_t code) const {
    return std::max(code, mirrored(code)) - first_above();
  }
  [[nodiscard]] Value folded(Value code) const {
    return twice_centre % 2 == 0 ? abs(code - first_above()) : abs((code << 1) - twice_centre) >> 1;
  }
  /// All bits set below the centre, and none from there on. `last` bounds the code.
  [[nodiscard]] Value below(Value code, std::int64_t last) const {
    return (code - first_above()) >> (last <= INT32_MAX ? 31 : 62);
  }
  /// A channel's value on the other side.
  [[nodiscard]] double mirrored(std::size_t channel, double value) const {
    const std::optional<double>& sum = sums[channel];
    return sum ? *sum - value : value;
  }
};

}  // namespace bitbudget
