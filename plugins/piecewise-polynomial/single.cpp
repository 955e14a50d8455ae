#include <algorithm>
#include <bitbudget/remez.hpp>

#include "layouts.hpp"

namespace bitbudget::piecewise {
namespace {

constexpr int kFinestTry = 7;

struct Single {
  Terms terms;
  std::vector<int> exponents;
};

Bands whole_curve(const Curve& curve, const Grid& grid, int degree) {
  return in_segment(curve.rows(0, curve.axis().last, 3 * degree + 6), 0, grid.code(1));
}

/// The least degree, and then the coarsest steps of a pattern, that hold.
template <class Pattern>
Single first_that_holds(const Curve& curve, const Grid& grid, std::optional<int> pinned, Form form,
                        const Pattern& exponents) {
  for (int degree = pinned.value_or(form == Form::ends ? 1 : 0);
       degree <= pinned.value_or(kMostDegree); ++degree) {
    const Bands bands = whole_curve(curve, grid, degree);
    if (remez(bands.x, bands.centre, bands.half, degree, 1).error > 1) continue;
    for (int finer = 0; finer <= kFinestTry; ++finer) {
      const PieceRequest request{form, exponents(degree, coarsest_exponent(curve) - finer), 4};
      if (auto terms = fit_piece(curve, bands, request))
        return {std::move(*terms), request.exponents};
    }
  }
  throw KernelError("no single polynomial holds the tolerance");
}

/// Makes one term after another coarser while the others can make up for it.
Single coarsened(const Curve& curve, const Grid& grid, Form form, Single best) {
  const Bands bands = whole_curve(curve, grid, static_cast<int>(best.terms.size()) - 1);
  const auto price = [&](const Single& single) {
    return total_price(term_columns(curve, std::span(&single.terms, 1), single.exponents));
  };
  const std::size_t size = best.terms.size();
  auto tries =
      static_cast<std::int64_t>(4e6 / static_cast<double>(bands.size() * size * size * size));
  const auto improve = [&](std::size_t coarser, int by, std::size_t finer) {
    PieceRequest request{form, best.exponents, 8};
    request.exponents[coarser] += by;
    if (finer < size) --request.exponents[finer];
    const std::optional<Terms> terms =
        tries-- > 0 ? fit_piece(curve, bands, request) : std::nullopt;
    if (!terms) return false;
    Single other{*terms, request.exponents};
    const double saving = price(best) - price(other);
    if (saving < 0 || (saving == 0 && (finer < size || other.terms[coarser] == 0))) return false;
    best = std::move(other);
    return true;
  };
  for (bool gained = true; gained;) {
    gained = false;
    for (std::size_t term = size; term-- > 0;)
      gained = improve(term, 1, size) || improve(term, 2, size) || improve(term, 4, size) || gained;
    for (std::size_t pair = 0; !gained && pair < size * size; ++pair) {
      gained = pair / size != pair % size &&
               (improve(pair / size, 2, pair % size) || improve(pair / size, 3, pair % size));
    }
  }
  return best;
}

}  // namespace

Written write_single(const Curve& curve, std::optional<int> degree, Form form, const Site& site) {
  const Grid grid(curve.axis(), 1);
  const Single single =
      coarsened(curve, grid, form, first_that_holds(curve, grid, degree, form, balanced_exponents));
  const auto piece = std::span(&single.terms, 1);
  const std::vector<Column> columns = term_columns(curve, piece, single.exponents);
  Horner horner(curve, form, piece);
  horner.place_at(grid.locate(site.code, horner.position_bits()), true);
  std::vector<Scaled> terms = read_terms(site, horner, form, columns, 0, 0);
  if (form == Form::ends) {
    const int bits = std::max(terms[0].fraction_bits, terms[1].fraction_bits);
    terms[1] = horner.term(
        1, scaled(terms[1].value, bits - terms[1].fraction_bits) - terms[0].in(bits), -bits - 1);
  }
  return {horner.result(horner.evaluate(terms)), {0}, static_cast<int>(columns.size()) - 1};
}

Written write_single_loop(const Curve& curve, std::optional<int> degree, const Site& site) {
  const Grid grid(curve.axis(), 1);
  const Single single =
      first_that_holds(curve, grid, degree, Form::powers,
                       [](int top, int exponent) { return std::vector(top + 1, exponent); });
  const Column column(curve.cost_model(), Terms(single.terms.rbegin(), single.terms.rend()),
                      single.exponents.front());
  Horner horner(curve, Form::powers, std::span(&single.terms, 1));
  horner.place_at(grid.locate(site.code, horner.position_bits()), true);
  const auto read = column.store(site.builder, site.prefix + "powers",
                                 "The factors of s^n down to s^0, where s runs from -1 to 1");
  return {horner.result(horner.evaluate(site.builder, read, column.exponent())),
          {0},
          static_cast<int>(single.terms.size()) - 1};
}

}  // namespace bitbudget::piecewise
