#include <algorithm>
#include <bitbudget/grid.hpp>
#include <cmath>

namespace bitbudget {

Grid::Grid(const Axis& axis, std::int64_t cells)
    : cells_(cells),
      dropped_bits_(std::max(0, bits_needed({0, axis.last}) - 32)),
      last_(axis.last >> dropped_bits_) {
  const auto span = static_cast<double>(last_ + 1);
  const double overshoot = span * std::min(0.25 / static_cast<double>(cells), 1.0 / 32);
  for (;; ++shift_) {
    multiplier_ = (cells << shift_) / (last_ + 1);
    if (multiplier_ == 0) continue;
    const double end = static_cast<double>(cells << shift_) / static_cast<double>(multiplier_);
    if (end - span <= overshoot) break;
  }
}

double Grid::position(double code) const {
  return std::ldexp(code * static_cast<double>(multiplier_), -shift_ - dropped_bits_);
}

double Grid::code(double position) const { return position / this->position(1); }

std::vector<std::int64_t> Grid::edges() const {
  std::vector<std::int64_t> edges;
  for (std::int64_t cell = 0; cell < cells_; ++cell) {
    edges.push_back(std::llround(std::ceil(code(static_cast<double>(cell)))));
  }
  return edges;
}

Grid::Place Grid::locate(Value code, int fraction_bits) const {
  fraction_bits = std::min(fraction_bits, shift_);
  std::int64_t multiplier = multiplier_;
  int surplus = shift_ - fraction_bits;
  if (bits_needed({0, last_ * multiplier}) <= 31) {
    if (multiplier == 1 && surplus <= 2) {  // Not worth a shift.
      fraction_bits = shift_;
      surplus = 0;
    }
  } else if (surplus < 32 && bits_needed({0, multiplier}) <= surplus - 1) {
    multiplier <<= 32 - surplus;  // The high word of a product needs no shift.
    surplus = 32;
  }
  const Value position = ((code >> dropped_bits_) * multiplier) >> surplus;
  if (cells_ == 1) return {0, position, fraction_bits};
  return {position >> fraction_bits, position & ((std::int64_t{1} << fraction_bits) - 1),
          fraction_bits};
}

}  // namespace bitbudget
