#include "sampled.hpp"

#include <algorithm>

namespace bitbudget::samples {

Sampled::Sampled(Rows data) : data_(std::move(data)), tried_(inside_ranges(data_.inputs)) {}

Columns Sampled::inside_ranges(const Columns& rows) const {
  Columns values = rows;
  std::vector<bool> is_outside(row_count(rows));
  for (std::size_t input = 0; input < values.size(); ++input) {
    const Input& port = data_.ports.inputs[input];
    const Interval span = span_of(port);
    for (std::size_t row = 0; row < is_outside.size(); ++row) {
      values[input][row] = snapped(port, values[input][row]);
      if (!span.contains(values[input][row])) is_outside[row] = true;
    }
  }
  std::vector<std::size_t> inside;
  for (std::size_t row = 0; row < is_outside.size(); ++row) {
    if (!is_outside[row]) inside.push_back(row);
  }
  return pick_rows(values, inside);
}

std::size_t cell_of(std::span<const double> knots, double x) {
  const auto inner = knots.subspan(1, knots.size() - 2);
  return static_cast<std::size_t>(std::ranges::upper_bound(inner, x) - inner.begin());
}

}  // namespace bitbudget::samples
