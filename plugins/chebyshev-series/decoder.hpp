#pragma once

#include <bitbudget/approximator.hpp>

#include "series.hpp"

namespace bitbudget::chebyshev {

enum class Widths : std::uint8_t { per_coefficient, per_degree };

/// Stores the series as one stream of bits, and writes the loop that sums it for all outputs.
std::vector<Fixed> write_series(const Problem& problem, const Series& series, Widths widths,
                                Builder& builder, std::span<const Value> inputs);

}  // namespace bitbudget::chebyshev
