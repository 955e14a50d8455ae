#include "text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bitbudget::app {

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    // A row's last cell may run on, so that a long remark does not widen its column.
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}", row[i], widths[i] + 2);
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i)
    text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string number_text(double number) {
  const bool whole = number == std::round(number) && std::abs(number) < 1e12;
  return whole ? fmt::format("{:.0f}", number) : fmt::format("{:.6g}", number);
}

std::string value_text(const Setting& setting) {
  const double* const number = std::get_if<double>(&setting.value);
  return number != nullptr ? number_text(*number) : std::get<std::string>(setting.value);
}

void print_message(const std::string& message) noexcept {
  std::fflush(stdout);
  std::fprintf(stderr, "bitbudget: %s\n", message.c_str());
}

}  // namespace bitbudget::app
