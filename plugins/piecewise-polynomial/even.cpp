#include <algorithm>
#include <bit>
#include <bitbudget/remez.hpp>
#include <limits>

#include "layouts.hpp"

namespace bitbudget::piecewise {
namespace {

std::int64_t most_cells(const Curve& curve) {
  return std::min(kMostSegments, curve.axis().last + 1);
}

std::vector<Bands> all_cells(const Curve& curve, const Grid& grid, int degree) {
  std::vector<Bands> cells;
  for (std::int64_t cell = 0; cell < grid.cells(); ++cell) {
    cells.push_back(in_segment(cell_rows(curve, grid, cell, degree),
                               grid.code(static_cast<double>(cell)), grid.code(1)));
  }
  return cells;
}

std::optional<std::vector<Terms>> fit_cells(const Curve& curve, std::span<const Bands> cells,
                                            const PieceRequest& request) {
  std::vector<Terms> pieces;
  std::vector<double> at_ends;
  for (const Bands& bands : cells) {
    std::optional<Terms> terms = fit_piece(curve, bands, request);
    if (!terms) return std::nullopt;
    if (bands.size() > 0)
      at_ends.insert(at_ends.end(), {evaluate_polynomial(*terms, bands.x.front()),
                                     evaluate_polynomial(*terms, bands.x.back())});
    pieces.push_back(std::move(*terms));
  }
  return curve.keeps_direction(at_ends) ? std::optional(pieces) : std::nullopt;
}

}  // namespace

Bands cell_rows(const Curve& curve, const Grid& grid, std::int64_t cell, int degree) {
  const auto edge = [&](std::int64_t i) {
    return std::llround(std::ceil(grid.code(static_cast<double>(i))));
  };
  return curve.rows(edge(cell), edge(cell + 1) - 1, degree);
}

double locating_price(const Curve& curve, const Grid& grid) {
  int exponent = 0;
  return std::frexp(grid.code(1), &exponent) == 0.5 ? 0 : code_price(curve.cost_model(), 12);
}

std::int64_t least_cells(const Curve& curve, int order,
                         const std::function<double(std::int64_t)>& error) {
  const std::int64_t most = most_cells(curve);
  std::int64_t fails = 0;
  std::int64_t holds = most + 1;
  double before = std::numeric_limits<double>::infinity();
  for (std::int64_t cells = std::min<std::int64_t>(4, most); holds - fails > 1 + fails / 50;) {
    const double found = error(cells);
    // Near a cusp the error falls far slower than `order` says; its real pace shows the way is too
    // long.
    if (found > 1 && holds > most && fails >= 64) {
      const double pace = std::log(before / found) /
                          std::log(static_cast<double>(cells) / static_cast<double>(fails));
      if (cells >= 2 * fails &&
          std::log(found) >
              2 * pace * std::log(static_cast<double>(most) / static_cast<double>(cells)))
        break;
    }
    (found > 1 ? fails : holds) = cells;
    before = found;
    const double factor = std::clamp(std::pow(found, 1.0 / order), 0.25, 6.0);
    const std::int64_t margin = 1 + (holds > most ? fails / 16 : (holds - fails) / 8);
    cells =
        std::min(std::max<std::int64_t>(
                     std::llround(std::ceil(static_cast<double>(cells) * factor)), fails + margin),
                 holds - (holds > most ? 1 : margin));
    if (cells <= fails) break;
  }
  if (holds > most) throw KernelError("it would take too many equal segments");
  return holds;
}

void try_cell_counts(const Curve& curve, std::int64_t least, int order,
                     const std::function<bool(std::int64_t)>& attempt) {
  std::int64_t cells = least;
  for (int rung = 0, idle = 0; rung < 9 && idle < (rung < 5 ? 4 : 2) && cells <= most_cells(curve);
       ++rung) {
    idle = attempt(cells) ? 0 : idle + 1;
    cells = std::max<std::int64_t>(
        cells + 1, std::llround(static_cast<double>(cells) * std::pow(1.15, 1.0 / order)));
  }
  // Cells whose length is a power of two are found without a multiplication.
  const auto span = static_cast<std::uint64_t>(curve.axis().last) + 1;
  const std::uint64_t length =
      std::bit_floor((span + span / 64) / static_cast<std::uint64_t>(least));
  const auto round = static_cast<std::int64_t>((span + length - 1) / length);
  if (round <= std::min<std::int64_t>(128, most_cells(curve))) attempt(round);
}

Written write_even(const Curve& curve, int degree, const Site& site) {
  const std::int64_t least = least_cells(curve, degree + 1, [&](std::int64_t count) {
    double error = 0;
    for (const Bands& bands : all_cells(curve, Grid(curve.axis(), count), degree)) {
      error = std::max(error, remez(bands.x, bands.centre, bands.half, degree, HUGE_VAL).error);
    }
    return error;
  });
  std::vector<Terms> best;
  std::vector<Column> columns;
  double best_price = HUGE_VAL;
  try_cell_counts(curve, least, degree + 1, [&](std::int64_t count) {
    const Grid grid(curve.axis(), count);
    const std::vector<Bands> cells = all_cells(curve, grid, degree);
    for (int finer = 0; finer < 6; ++finer) {
      const PieceRequest request{Form::powers,
                                 balanced_exponents(degree, coarsest_exponent(curve) - finer), 2};
      const auto pieces = fit_cells(curve, cells, request);
      if (!pieces) continue;
      std::vector<Column> own = term_columns(curve, *pieces, request.exponents);
      const double price = total_price(own) + locating_price(curve, grid);
      if (price >= best_price) return false;
      std::tie(best, columns, best_price) = std::tuple(*pieces, std::move(own), price);
      return true;
    }
    return best.empty();
  });
  if (best.empty()) throw KernelError("no rounding of equal segments holds the tolerance");

  const Grid grid(curve.axis(), std::ssize(best));
  Horner horner(curve, Form::powers, best);
  const Grid::Place place = grid.locate(site.code, degree == 0 ? 0 : horner.position_bits());
  horner.place_at(place, true);
  return {horner.result(
              horner.evaluate(read_terms(site, horner, Form::powers, columns, 0, place.cell))),
          grid.edges(), degree};
}

}  // namespace bitbudget::piecewise
