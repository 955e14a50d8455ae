#pragma once

#include <bitbudget/evaluate.hpp>

namespace bitbudget {

/// `evaluate_rows` for a classifier.
void classify_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes);

}  // namespace bitbudget
