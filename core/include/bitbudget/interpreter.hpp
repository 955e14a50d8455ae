#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/kernel.hpp>

namespace bitbudget {

/// The raw outputs that the exported C gives for these raw inputs, bit for bit. An `f32` input is
/// first rounded to float; an integer input must be a value of its C type. The kernel must be
/// valid; whatever else it holds, no access is out of bounds. Runs in the calling thread.
/// A classifier takes one column per feature. An array output gives one column per entry.
Columns run(const Kernel& kernel, const Columns& inputs);

/// The code that the program receives for one raw input.
std::int64_t input_code(const KernelInput& input, double raw);

}  // namespace bitbudget
