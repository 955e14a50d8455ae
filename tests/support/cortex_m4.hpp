#pragma once

#include "support/compiled.hpp"

namespace bitbudget::testing {

struct CortexM4Run {
  double flash_bytes = 0;   ///< Of the linked image: code, tables and library helpers.
  double instructions = 0;  ///< The most in one call.
  double stack_bytes = 0;   ///< The most in one call.
  Columns outputs;
};

/// Builds each design's C with `arm-none-eabi-gcc -Os` and runs it in an emulator.
std::vector<CortexM4Run> run_on_cortex_m4(const std::vector<Trial>& trials);

}  // namespace bitbudget::testing
