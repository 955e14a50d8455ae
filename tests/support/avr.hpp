#pragma once

#include "support/compiled.hpp"

namespace bitbudget::testing {

/// Whether AVR can hold the design: no `f64` port, and tables within one object's size.
bool suits_avr(const Design& design);

/// The raw outputs of each design's C, built with `avr-gcc -Os` and run in simavr. Throws unless
/// the design's self-test passes there too.
std::vector<Columns> run_on_avr(const std::vector<Trial>& trials);

}  // namespace bitbudget::testing
