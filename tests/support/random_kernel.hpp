#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/kernel.hpp>
#include <cstdint>

namespace bitbudget::testing {

/// A kernel that `prove` accepts. A few dozen seeds cover every operation, kind of port and kind
/// of table, 64-bit values, nested loops with exits, and scratch arrays.
Kernel random_kernel(std::uint64_t seed);

/// The same with features in place of inputs, and perhaps an array as a second output.
Kernel random_classifier(std::uint64_t seed);

/// Raw inputs: mostly in range, but also the ends of ranges and types, NaN and infinities.
Columns random_inputs(const Kernel& kernel, std::uint64_t seed, std::size_t rows);

}  // namespace bitbudget::testing
