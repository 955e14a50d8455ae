#pragma once

#include <cstdint>

#include "support/compiled.hpp"

namespace bitbudget::testing {

/// A kernel of a shape that approximators build, with random sizes, widths, ports and packing.
Kernel realistic_kernel(std::uint64_t seed);

/// The same for classifiers: features, nested loops over packed tables, perhaps probabilities.
Kernel realistic_classifier(std::uint64_t seed);

/// A loop-free function of one integer: a fold, Horner's rule or a B-spline, and a clamp.
Kernel small_routine(std::uint64_t seed);

/// The kernel as a design, with inputs inside its range, at its ends and far outside.
Trial trial_of(const std::string& name, Kernel kernel, int rows = 64);

}  // namespace bitbudget::testing
