#pragma once

#include <bitbudget/approximator.hpp>

namespace bitbudget {

/// Turns a result y into `sum` - y where `below` has all bits set.
struct Reflection {
  Value below;
  double sum = 0;
};

/// How one output leaves the kernel.
struct OutputStage {
  Channel channel;
  std::optional<Interval> bounds;  ///< In output units. An integer always has them.
  double finest_error = 0;         ///< The least error that any point allows; 0 without a limit.
  std::vector<double> exact_arguments;  ///< The raw input of each of the channel's exact points.

  /// Rounds the result, undoes the folds in the order given, and clamps.
  void write(const Fixed& result, std::span<const Reflection> reflections, Builder& builder) const;
  /// Adds a select for each exact point that output `port` misses. Instruction `code` holds the
  /// axis's code. Throws KernelError if the output cannot hold the point.
  void patch(Kernel& kernel, std::size_t port, std::int32_t code) const;
};

}  // namespace bitbudget
