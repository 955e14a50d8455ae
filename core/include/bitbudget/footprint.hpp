#pragma once

#include <bitbudget/cost_model.hpp>
#include <bitbudget/ranges.hpp>

namespace bitbudget {

/// The tables as stored, and estimates for Cortex-M4 with `gcc -Os`, raised so as not to be under.
Footprint footprint(const ProvenKernel& proven);

/// An estimate of the stack that one call uses on Cortex-M4, not under the real figure.
double stack_bytes(const ProvenKernel& proven);

/// The width of an entry that is not packed: 8, 16, 32 or 64.
int native_bits(int bits);

/// Decides which tables are packed: the least cost, and at equal cost the fewest instructions.
void choose_packing(ProvenKernel& proven, const CostModel& cost_model);

}  // namespace bitbudget
