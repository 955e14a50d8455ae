#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/cost_model.hpp>
#include <bitbudget/port.hpp>
#include <bitbudget/target.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace bitbudget {

/// An input as an approximator receives it: a code from 0 to `last`, whatever the port's type.
struct Axis {
  std::string name;
  std::int64_t last = 0;
  double origin = 0;  ///< Code c stands for the real value origin + c * step.
  double step = 1;
  Interval range;  ///< In real units.
};

/// An output as an approximator delivers it: in "output units", which are the port's codes if it is
/// an integer, and real units otherwise.
struct Channel {
  Port port;
  Interval span;      ///< Of the wanted values, in output units.
  int monotonic = 0;  ///< 1 if the result must never fall with the code, -1 if it must never rise.
  /// Codes, and the values that they must give. Core patches a design that misses one, at a cost.
  std::vector<std::pair<std::int64_t, double>> exact;
};

/// Rows to fit to. The error to minimize is the largest |result - wanted| / allowance.
struct Sample {
  Columns codes;      ///< Per axis.
  Columns wanted;     ///< Per channel, in output units.
  Columns allowance;  ///< Per channel, in output units.

  [[nodiscard]] std::size_t size() const { return row_count(codes); }
  void append(const Sample& more) {
    append_rows(codes, more.codes);
    append_rows(wanted, more.wanted);
    append_rows(allowance, more.allowance);
  }
};

/// A target as approximators see it, after core has dealt with the ports. It outlives them, never
/// changes, and may be used from several threads at once.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const Target& target() const = 0;
  [[nodiscard]] virtual const std::vector<Axis>& axes() const = 0;
  [[nodiscard]] virtual const std::vector<Channel>& channels() const = 0;
  [[nodiscard]] virtual std::uint64_t seed() const = 0;
  /// For the choices that an approximator makes by itself.
  [[nodiscard]] virtual const CostModel& cost_model() const = 0;

  /// About `rows` rows or more, or every code if those are fewer, with the domain's corners.
  /// With one input they are sorted by code, and lie closer where the target bends more.
  [[nodiscard]] virtual const Sample& sample(std::size_t rows) const = 0;
  /// The rows at these codes, which may be fractional. Codes past an end stand for that end.
  [[nodiscard]] virtual Sample at(Columns codes) const = 0;
};

}  // namespace bitbudget
