#pragma once

#include <bitbudget/design.hpp>

namespace bitbudget::exporting {

/// Raw inputs for a self-test. A function gets the worst inputs, the ends of its ranges, values
/// beyond them and a spread; a classifier gets rows that lead to as many labels as can be found.
Columns test_vectors(const Design& design);

}  // namespace bitbudget::exporting
