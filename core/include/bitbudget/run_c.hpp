#pragma once

#include <bitbudget/design.hpp>
#include <string>
#include <vector>

namespace bitbudget {

/// A design and the raw inputs to run it on.
struct CTrial {
  Design design;
  Columns inputs;
};

/// How many columns `run` gives.
std::size_t result_columns(const Kernel& kernel);

/// The raw outputs of each design's C. `compiler` is a shell command, such as "cc -O2". It builds
/// all as one program, so their names must differ. Throws std::runtime_error if that fails.
std::vector<Columns> run_c(const std::vector<CTrial>& trials, const std::string& compiler);

}  // namespace bitbudget
