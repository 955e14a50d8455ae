#pragma once

#include <bitbudget/comparison.hpp>

namespace bitbudget::app {

/// One table per scenario, for reading.
std::string compare_table(std::span<const ComparisonRow> rows);

}  // namespace bitbudget::app
