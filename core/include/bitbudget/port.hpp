#pragma once

#include <bitbudget/columns.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bitbudget {

/// Both ends belong to it.
template <class Number>
struct Between {
  Number low{};
  Number high{};

  [[nodiscard]] Number width() const { return high - low; }
  [[nodiscard]] bool contains(Number value) const { return low <= value && value <= high; }
  bool operator==(const Between&) const = default;
};
using Interval = Between<double>;
using CodeRange = Between<std::int64_t>;

/// `f32`, `f64`, `u1`..`u32` or `i2`..`i32`.
struct PortType {
  enum class Kind { floating, unsigned_integer, signed_integer };
  Kind kind = Kind::floating;
  int bits = 32;

  static std::optional<PortType> parse(std::string_view text);
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_integer() const { return kind != Kind::floating; }
  /// The codes of an integer type.
  [[nodiscard]] CodeRange codes() const;
  /// The `stdint.h` or floating type that holds it in C: `u16` for `u12`.
  [[nodiscard]] PortType holder() const;
  bool operator==(const PortType&) const = default;
};

/// An argument or result of the exported function. C passes a "raw" value: an integer code that
/// stands for (code - zero) * step, or a float that stands for itself.
struct Port {
  std::string name;
  PortType type;
  double step = 1;  ///< Positive.
  double zero = 0;

  [[nodiscard]] double real(double raw) const { return (raw - zero) * step; }
  /// Not rounded.
  [[nodiscard]] double raw(double real) const { return real / step + zero; }
  bool operator==(const Port&) const = default;
};

/// Turns a batch of raw values, one column per port, into real units.
template <class Ports>
Columns in_real_units(const Ports& ports, Columns raw) {
  for (std::size_t port = 0; port < raw.size(); ++port) {
    for (double& value : raw[port]) value = ports[port].real(value);
  }
  return raw;
}

/// An `[[input]]` of a scenario, in real units.
struct Input : Port {
  std::string where;  ///< "file:line", to begin a message with.
  std::string formula;
  std::optional<Interval> range;
  bool wraps = false;
  std::string formula_where;  ///< As `where`, for the `formula` key.

  /// The raw values inside `range`: rounded inward to whole codes, and all of an integer type's
  /// without it. Throws InputError if there are none, or if a float has no range.
  [[nodiscard]] Interval raw_range() const;
};

/// An `[[output]]` of a scenario, in real units.
struct Output : Port {
  std::string where;
  std::string formula;
  std::optional<double> max_error;
  std::optional<double> modulo;  ///< Errors are taken around a circle of this size.
  std::string formula_where;
  std::optional<double> max_relative_error;
  int monotonic = 0;                             ///< 1 for rising, -1 for falling.
  std::vector<std::pair<double, double>> exact;  ///< Inputs, and what they must give.
  std::optional<Interval> bounds;
};

}  // namespace bitbudget
