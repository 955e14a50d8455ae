#pragma once

#include <bitbudget/classes.hpp>

namespace bitbudget {

/// Shuffles `train` and moves about `share` of each class to its end: one row at least in all, and
/// never a class's last. Some class must have two rows.
void hold_out(Dataset& dataset, double share, std::uint64_t seed);

}  // namespace bitbudget
