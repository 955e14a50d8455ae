#pragma once

#include <bitbudget/kernel.hpp>
#include <vector>

namespace bitbudget {

/// A kernel that no argument can make overflow, divide by zero or read out of bounds.
struct ProvenKernel {
  Kernel kernel;
  /// Per instruction, a range that its value never leaves. For `variable` and `scratch`, that of
  /// everything that they ever hold.
  std::vector<CodeRange> ranges;
};

/// Finds the ranges, and drops the `min`, `max` and `abs` that they show to be idle.
/// Throws KernelError if it cannot rule out a fault, or a value beyond 64 bits.
ProvenKernel prove(Kernel kernel);

}  // namespace bitbudget
