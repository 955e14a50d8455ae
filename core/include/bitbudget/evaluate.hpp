#pragma once

#include <bitbudget/design.hpp>
#include <bitbudget/table_reader.hpp>
#include <bitbudget/target.hpp>
#include <iosfwd>
#include <string>
#include <vector>

namespace bitbudget {

/// The columns that `evaluate_rows` needs, for TableReader's `expected`.
std::vector<std::string> input_names(const Design& design);

/// Runs the design on every row, bit for bit as its C does, and writes the inputs as read and the
/// outputs as CSV. Columns bear the ports' names and hold real units, or raw values if `codes`.
/// A real input rounds to the nearest code and saturates at its C type. Throws InputError, by when
/// earlier rows may have been written. A classifier writes its label and any probabilities alone.
/// With a target to hold it `against`, each row also gets the true outputs and its errors, in real
/// units; an input outside its range counts as the nearer end.
void evaluate_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes,
                   const Target* against = nullptr);

/// Writes the outputs of the design's transform, which must exist, for every row, followed by the
/// columns that are no features.
void transform_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes);

}  // namespace bitbudget
