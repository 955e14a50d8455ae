#include "arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bitbudget::piecewise {
namespace {

int bits_of(double magnitude) { return magnitude < 1 ? 0 : std::ilogb(magnitude) + 1; }

}  // namespace

Precision::Precision(const Curve& curve, Form form, std::span<const Terms> pieces,
                     std::span<const Column> columns)
    : is_integer_(curve.channel().port.type.is_integer()) {
  double factor = 0;
  double slope = 0;
  double largest = std::max(-curve.channel().span.low, curve.channel().span.high);
  for (const Terms& terms : pieces) {
    double own_factor = 0;
    double own_slope = 0;
    for (std::size_t k = 1; k < terms.size(); ++k) {
      const double size =
          std::abs(form == Form::ends && k == 1 ? (terms[1] - terms[0]) / 2 : terms[k]);
      own_factor += size;
      own_slope += size * static_cast<double>(k);
    }
    factor = std::max(factor, own_factor);
    slope = std::max(slope, own_slope);
    largest = std::max(largest, own_factor + std::abs(terms[0]));
  }
  // Truncations seldom all meet, and verification has the last word.
  const double noise = Curve::kReserve * curve.finest();
  fraction_bits_ = -std::ilogb(noise / std::sqrt(static_cast<double>(pieces.front().size())));
  // Noise could reverse a flat stretch, so then the word is filled.
  if (curve.channel().monotonic != 0 && largest > 0)
    fraction_bits_ = std::max(fraction_bits_, 29 - std::ilogb(largest));
  if (is_integer_) fraction_bits_ = std::max(fraction_bits_, 1);
  for (const Column& column : columns)
    fraction_bits_ = std::max(fraction_bits_, (form == Form::ends ? 1 : 0) - column.exponent());
  factor_bits_ = bits_of(std::ldexp(factor, fraction_bits_));
  position_bits_ =
      std::clamp(bits_of(2 * slope / noise), 1, std::max(1, std::min(31, 62 - factor_bits_)));
}

Precision::Multiplier Precision::times(Grid::Place place, bool centred) const {
  if (place.fraction_bits == 0) place = {place.cell, place.fraction << 1, 1};
  const int bits = place.fraction_bits - (centred ? 1 : 0);
  const Value position = centred ? place.fraction - (std::int64_t{1} << bits) : place.fraction;
  if (factor_bits_ + bits <= 31 || factor_bits_ > 31)
    return [=](Value factor) { return (factor * position) >> bits; };
  return [word = position << (31 - bits)](Value factor) { return ((factor * word) >> 32) << 1; };
}

Value horner(Form form, std::span<const Value> terms, const Precision::Multiplier& times) {
  if (form == Form::ends) {
    const Value half_rise = terms[1];
    if (terms.size() == 2) return terms[0] + half_rise + times(half_rise);
    const Value bulge = horner(Form::powers, terms.subspan(2), times);
    return terms[0] + half_rise + bulge + times(half_rise - times(bulge));
  }
  Value sum = terms.back();
  for (std::size_t k = terms.size() - 1; k-- > 0;) sum = times(sum) + terms[k];
  return sum;
}

std::vector<Column> term_columns(const Curve& curve, std::span<const Terms> pieces,
                                 std::span<const int> exponents) {
  std::vector<Column> columns;
  std::vector<double> values(pieces.size());
  for (std::size_t term = 0; term < exponents.size(); ++term) {
    std::ranges::transform(pieces, values.begin(), [&](const Terms& terms) { return terms[term]; });
    columns.emplace_back(curve.cost_model(), values, exponents[term]);
  }
  return columns;
}

std::vector<Value> read_terms(const Site& site, Form form, std::span<const Column> columns,
                              std::size_t first, Value segment, int fraction_bits) {
  std::vector<Value> terms;
  for (std::size_t k = first; k < columns.size(); ++k) {
    std::string name = fmt::format("c{}", k);
    std::string meaning =
        fmt::format("The factor of s^{}, where s runs from -1 to 1 along a segment", k);
    if (form == Form::ends) {
      name = k == 0 ? "start" : k == 1 ? "end" : fmt::format("bulge{}", k - 2);
      meaning = k < 2
                    ? "The value at the " + name
                    : fmt::format(
                          "The factor of (1 - s^2) s^{}, where s runs from -1 to 1 along a segment",
                          k - 2);
    }
    terms.push_back(
        columns[k].store(site.builder, site.prefix + name, meaning, fraction_bits)(segment));
  }
  return terms;
}

}  // namespace bitbudget::piecewise
