#include "arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bitbudget::piecewise {
namespace {

Scaled negated(Scaled number) { return {-number.value, number.fraction_bits, number.size}; }

/// The most fraction bits with which a number of this size fits in `bits`.
int room(double size, int bits) { return size > 0 ? bits - 1 - std::ilogb(size) : 1000; }

}  // namespace

Horner::Horner(const Curve& curve, Form form, std::span<const Terms> pieces)
    : form_(form),
      is_integer_(curve.channel().port.type.is_integer()),
      sizes_(pieces.front().size()) {
  double slope = 0;
  for (const Terms& terms : pieces) {
    double own_factor = 0;
    double own_slope = 0;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const double size =
          std::abs(form == Form::ends && k == 1 ? (terms[1] - terms[0]) / 2 : terms[k]);
      sizes_[k] = std::max(sizes_[k], size);
      own_factor += k == 0 ? 0 : is_short_bulge() ? size * static_cast<double>(2 * k) : size;
      own_slope += size * static_cast<double>(k);
    }
    factor_ = std::max(factor_, own_factor);
    slope = std::max(slope, own_slope);
  }
  // Truncations seldom all meet, and verification has the last word.
  const double noise = Curve::kReserve * curve.finest();
  guard_bits_ = -std::ilogb(noise / std::sqrt(static_cast<double>(sizes_.size())));
  // Noise could reverse a flat stretch, so then the word is filled.
  if (curve.channel().monotonic != 0 && sizes_.size() > 2) {
    guard_bits_ = std::max(guard_bits_, std::min(guard_bits_ + 5, room(sizes_[0] + factor_, 29)));
  }
  position_bits_ = std::clamp(-room(2 * slope / noise, 0), 1,
                              std::clamp(room(factor_, 62) - guard_bits_, 1, 31));
}

void Horner::place_at(Grid::Place place, bool centred) {
  centred = centred && !is_short_bulge();
  if (place.fraction_bits == 0) place = {place.cell, place.fraction << 1, 1};
  const int bits = place.fraction_bits - (centred ? 1 : 0);
  position_ = {centred ? place.fraction - (std::int64_t{1} << bits) : place.fraction, bits, 1};
  takes_high_word_ = room(factor_, 31 - bits) < guard_bits_ && room(factor_, 31) > guard_bits_;
}

Scaled Horner::times(const Scaled& factor, int later) const {
  if (factor.size == 0) return factor;
  if (takes_high_word_) {  // It loses one fraction bit, so the first factor brings one for each.
    const int wanted =
        factor.fraction_bits > guard_bits_ ? factor.fraction_bits : guard_bits_ + 1 + later;
    const int bits = std::max(std::min(wanted, room(factor.size, 31)), guard_bits_ + 1);
    return {(factor.in(bits)*position_.in(31)) >> 32, bits - 1, factor.size};
  }
  const int bits = std::min(factor.fraction_bits,
                            std::max(guard_bits_, room(factor.size, 31 - position_.fraction_bits)));
  return {factor.in(bits)*position_.value, bits + position_.fraction_bits, factor.size};
}

Scaled Horner::add(const Scaled& one, const Scaled& other) const {
  if (one.size == 0 || other.size == 0) return one.size == 0 ? other : one;
  const double size = one.size + other.size;
  const int bits = std::min(std::max(one.fraction_bits, other.fraction_bits),
                            std::max(guard_bits_, room(size, 31)));
  return {one.in(bits) + other.in(bits), bits, size};
}

Scaled Horner::powers(std::span<const Scaled> terms, int later) const {
  Scaled sum = terms.back();
  for (std::size_t k = terms.size() - 1; k-- > 0;)
    sum = add(times(sum, static_cast<int>(k) + later), terms[k]);
  return sum;
}

Scaled Horner::evaluate(std::span<const Scaled> terms) const {
  if (form_ == Form::powers) return powers(terms, 0);
  if (is_short_bulge()) {  // y0 + t (rise + 4 b - 4 b t)
    const Scaled rise{terms[1].value, terms[1].fraction_bits - 1, 2 * terms[1].size};
    if (terms.size() == 2) return add(times(rise, 0), terms[0]);
    const Scaled bulge{terms[2].value, terms[2].fraction_bits - 2, 4 * terms[2].size};
    return add(times(add(add(rise, bulge), negated(times(bulge, 1))), 0), terms[0]);
  }
  const Scaled bulge = powers(terms.subspan(2), 2);
  const Scaled inner = negated(times(bulge, 1));
  return add(add(add(times(add(terms[1], inner), 0), bulge), terms[1]), terms[0]);
}

Scaled Horner::evaluate(Builder& builder, const Column::Reader& read, int exponent) const {
  const int bits = std::max(guard_bits_ + 1, -exponent);
  const Variable sum = builder.variable(0);
  builder.repeat(std::ssize(sizes_), [&](Value k) {
    sum.set(times({sum.get(), bits, factor_}, 0).in(bits) + scaled(read(k), exponent + bits));
  });
  return {sum.get(), bits, factor_ + sizes_[0]};
}

Fixed Horner::result(const Scaled& sum) const {
  if (sum.size == 0) return {};
  return {sum.value, sum.fraction_bits, is_integer_};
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

std::vector<Scaled> read_terms(const Site& site, const Horner& horner, Form form,
                               std::span<const Column> columns, std::size_t first, Value segment) {
  std::vector<Scaled> terms;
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
    const Value value = columns[k].store(site.builder, site.prefix + name, meaning)(segment);
    terms.push_back(horner.term(k, value, columns[k].exponent()));
  }
  return terms;
}

}  // namespace bitbudget::piecewise
