// How a chain of uneven segments is stored, and how its kernel finds a segment.

#include "chain.hpp"

#include <algorithm>

namespace bitbudget::piecewise {
namespace {

struct Stored {
  const Chain* chain;
  std::vector<Column> terms;   // Those from the third on are the bulges.
  std::vector<Column> values;  // At the knots; or the first of them, and the rises.
  std::vector<Column> places;  // Knots or lengths, in units; or mantissas and exponents.
  std::int64_t longest = 0;    // In units, or the greatest mantissa.
  Horner horner;
  double price = 0;
};

Stored stored_as(const Curve& curve, const Chain& chain, ChainStorage storage) {
  const CostModel& costs = curve.cost_model();
  std::vector<Column> terms = term_columns(curve, chain.pieces, chain.exponents);

  Stored stored{&chain, std::move(terms), {}, {}, 0, Horner(curve, Form::ends, chain.pieces)};
  std::vector<double> values{chain.pieces.front()[0]};
  std::vector<double> knots{0};
  std::vector<double> mantissas;
  std::vector<double> exponents;
  for (std::size_t i = 0; i < chain.pieces.size(); ++i) {
    values.push_back(chain.pieces[i][1] -
                     (storage == ChainStorage::differences ? chain.pieces[i][0] : 0));
    const std::int64_t length = chain.knots[i + 1] - chain.knots[i];
    const int exponent = chain.lengths.exponent(length);
    stored.longest = std::max(stored.longest, length >> exponent);
    mantissas.push_back(static_cast<double>(length >> exponent));
    exponents.push_back(exponent);
    knots.push_back(static_cast<double>(chain.knots[i + 1] >> exponent));
  }
  const std::size_t apart = storage == ChainStorage::differences ? 1 : 0;
  if (apart == 1) stored.values.emplace_back(costs, std::span(values).first(1), chain.exponents[0]);
  stored.values.emplace_back(costs, std::span(values).subspan(apart), chain.exponents[0]);
  stored.places.emplace_back(costs, storage == ChainStorage::bisection ? knots : mantissas, 0);
  if (!chain.lengths.unit_bits) stored.places.emplace_back(costs, exponents, 0);

  constexpr double kLongDivision = 800;
  constexpr double kVariableShifts = 32;
  const bool is_wide = bits_needed({0, stored.longest}) + stored.horner.position_bits() > 31;
  stored.price = total_price(std::span(stored.terms).subspan(2)) + total_price(stored.values) +
                 total_price(stored.places) +
                 code_price(costs, (is_wide ? kLongDivision : 0) +
                                       (chain.lengths.unit_bits ? 0 : kVariableShifts));
  return stored;
}

/// A segment, and where the code lies in it.
struct Found {
  Value segment;
  Value offset;
  Value mantissa;  // The length is mantissa * 2^exponent.
  Value exponent;
};

Found scan(const Stored& stored, const Site& site, const std::function<void(Value)>& pass) {
  const auto mantissa =
      stored.places[0].store(site.builder, site.prefix + "lengths", "Each segment's length", 0);
  Column::Reader exponent = [&](Value) {
    return Value(stored.chain->lengths.unit_bits.value_or(0));
  };
  if (stored.places.size() > 1)
    exponent = stored.places[1].store(site.builder, site.prefix + "length_shifts",
                                      "The shift of each length", 0);
  const Variable offset = site.builder.variable(site.code);
  const Variable passed = site.builder.variable(0);
  const Variable last_mantissa = site.builder.variable(1);
  // The last segment reaches past the last code, so the loop always ends at its exit. With all its
  // work ahead of that exit, compilers keep it in one piece.
  site.builder.repeat(std::ssize(stored.chain->pieces), [&](Value /*unused*/) {
    const Value i = passed.get();
    last_mantissa.set(mantissa(i));
    offset.set(offset.get() - (mantissa(i) << exponent(i)));
    passed.set(i + 1);
    pass(i);
    site.builder.exit_if(offset.get() < 0);
  });
  const Value segment = passed.get() - 1;
  return {segment, offset.get() + (last_mantissa.get() << exponent(segment)), last_mantissa.get(),
          exponent(segment)};
}

Found bisect(const Stored& stored, const Site& site) {
  const int unit_bits = stored.chain->lengths.unit_bits.value_or(0);
  const std::int64_t last = std::ssize(stored.chain->pieces) - 1;
  const int steps = last == 0 ? 0 : bits_needed({0, last});
  const auto knot =
      stored.places[0].store(site.builder, site.prefix + "knots", "Where each segment begins", 0);
  const Variable found = site.builder.variable(0);
  site.builder.repeat(steps, [&](Value step) {
    const Value probe = min(found.get() + (Value(std::int64_t{1} << (steps - 1)) >> step), last);
    found.set(select((site.code >> unit_bits) < knot(probe), found.get(), probe));
  });
  const Value segment = found.get();
  return {segment, site.code - (knot(segment) << unit_bits),
          max(knot(segment + 1) - knot(segment), 1), unit_bits};
}

/// offset / length. The clamps change nothing, and stay only where core cannot prove that.
Value position(const Stored& stored, const Found& found, int bits) {
  const std::int64_t most = (stored.longest << bits) - 1;
  const Value down = clamp(found.offset >> max(found.exponent - bits, 0), 0,
                           stored.chain->lengths.unit_bits
                               ? most >> std::max(0, bits - *stored.chain->lengths.unit_bits)
                               : most);
  return min(min(down << max(bits - found.exponent, 0), most) / found.mantissa,
             (std::int64_t{1} << bits) - 1);
}

}  // namespace

Written write_chain(const Curve& curve, std::span<const Chain> chains, ChainStorage storage,
                    const Site& site) {
  std::optional<Stored> best;
  for (const Chain& chain : chains) {
    if (storage == ChainStorage::bisection && !chain.lengths.unit_bits) continue;
    Stored stored = stored_as(curve, chain, storage);
    if (!best || stored.price < best->price) best = std::move(stored);
  }
  if (!best) throw KernelError("no uneven segments hold the tolerance");

  Horner& horner = best->horner;
  Found found;
  std::vector<Scaled> terms;
  if (storage == ChainStorage::differences) {
    const int exponent = std::min(best->values[0].exponent(), best->values[1].exponent());
    const auto rise = best->values[1].store(site.builder, site.prefix + "rises",
                                            "The rise along each segment", exponent);
    const Variable start = site.builder.variable(
        best->values[0].store(site.builder, site.prefix + "start", "The first value", exponent)(0));
    found = scan(*best, site, [&](Value i) { start.set(start.get() + rise(i)); });
    terms = {horner.term(0, start.get() - rise(found.segment), exponent),
             horner.term(1, rise(found.segment), exponent - 1)};
  } else {
    found = storage == ChainStorage::scan ? scan(*best, site, [](Value) {}) : bisect(*best, site);
    const int exponent = best->values[0].exponent();
    const auto value =
        best->values[0].store(site.builder, site.prefix + "values", "The value at each knot");
    terms = {horner.term(0, value(found.segment), exponent),
             horner.term(1, value(found.segment + 1) - value(found.segment), exponent - 1)};
  }
  std::ranges::copy(read_terms(site, horner, Form::ends, best->terms, 2, found.segment),
                    std::back_inserter(terms));
  const int bits = horner.position_bits();
  horner.place_at({found.segment, position(*best, found, bits), bits}, true);
  const std::vector<std::int64_t>& knots = best->chain->knots;
  return {horner.result(horner.evaluate(terms)),
          {knots.begin(), knots.end() - 1},
          static_cast<int>(terms.size()) - 1};
}

}  // namespace bitbudget::piecewise
