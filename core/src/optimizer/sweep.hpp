#pragma once

#include <bitbudget/optimizer.hpp>

#include "optimizer/search.hpp"

namespace bitbudget {

/// Brause's Fig. 7 around a search's best trial: at that trial's cost, its largest count varies and
/// the other parameters are balanced. The points are built too where that is cheap. Empty without a
/// count.
CountSweep sweep_count(const Search& search, const Gauge& gauge);

}  // namespace bitbudget
