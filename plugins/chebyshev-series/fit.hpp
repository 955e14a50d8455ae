#pragma once

#include <optional>

#include "spectrum.hpp"

namespace bitbudget::chebyshev {

/// False where the spectrum falls too slowly for a fit to be worth trying, as it does at a kink.
bool is_promising(const Spectrum& spectrum, double tolerance);

/// The series of the fewest bits that was found to keep the tolerance on the spectrum's rows.
std::optional<Series> fit_series(const Problem& problem, const Spectrum& spectrum,
                                 double tolerance);

}  // namespace bitbudget::chebyshev
