#pragma once

#include <bitbudget/comparison.hpp>

namespace bitbudget {

/// Bytes that keep every bit of the row, for a saved point or another rank.
std::string packed(const ComparisonRow& row);
/// Nothing if the bytes are cut short or are no row.
std::optional<ComparisonRow> unpacked(std::string_view bytes);

void mark_front(std::vector<ComparisonRow>& rows);

}  // namespace bitbudget
