#pragma once

#include <bitbudget/run_c.hpp>
#include <string>
#include <vector>

#include "support/workspace.hpp"

namespace bitbudget::testing {

/// Exported C must build under these without a word.
constexpr const char* strict_warnings =
    "-pedantic -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wdouble-promotion -Werror";

using Trial = CTrial;

/// Between a raw value and its C object, which lies in the low bits.
double from_bits(PortType type, std::uint64_t bits);
std::uint64_t to_bits(PortType type, double raw);

/// Writes NAME.h and NAME.c.
void write_c(Workspace& workspace, const Design& design);

/// Runs a shell command and gives its standard output; throws its messages if it fails.
std::string run_checked(Workspace& workspace, const std::string& command);

/// The raw outputs of each design's C. All are built as one program under the undefined-behaviour
/// sanitizer, so their names must differ. Throws on any warning or fault.
std::vector<Columns> run_compiled(const std::vector<Trial>& trials,
                                  const std::string& compiler = "gcc -std=c99 -O2");

Columns run_compiled(const Design& design, const Columns& inputs);

}  // namespace bitbudget::testing
