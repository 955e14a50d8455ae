#pragma once

#include <bitbudget/design.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget::app {

using Row = std::vector<std::string>;

/// The rows as lines, with their cells in columns. A row may end early.
std::string aligned(const std::vector<Row>& rows);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Whole numbers in full, others to six digits.
std::string number_text(double number);
std::string value_text(const Setting& setting);

/// Writes one message to standard error.
void print_message(const std::string& message) noexcept;

}  // namespace bitbudget::app
