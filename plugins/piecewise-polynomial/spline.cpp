// How a B-spline's coefficients are stored and read.

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/spline_basis.hpp>

#include "spline_fit.hpp"

namespace bitbudget::piecewise {
namespace {

/// What lies under the residuals.
struct Base {
  std::vector<double> at_coefficients;
  std::vector<Column> columns;  // None, the slope of a line, or a coarse table.
  int stride_bits = 0;          // Of the coarse table; 0 for a line.
  std::vector<double> nodes;
};

struct Stored {
  const Spline* spline = nullptr;
  int exponent = 0;
  std::vector<double> values;   // Over degree!, which the kernel multiplies back in.
  std::vector<Column> columns;  // The last is the table; those before it start its sums.
  Base base;
  double price = HUGE_VAL;
};

double factorial(int degree) { return degree == 3 ? 6 : degree; }

Base line_base(const Curve& curve, const Spline& spline, int degree, double step) {
  const std::vector<double>& exact = spline.coefficients();
  const auto code = [&](std::size_t i) {
    return spline.grid().code(static_cast<double>(i) - (degree - 1) / 2.0);
  };
  const double length = code(exact.size() - 1) - code(0);
  const double slope = (exact.back() - exact.front()) / length;
  double spread = step;
  for (std::size_t i = 0; i < exact.size(); ++i)
    spread = std::max(spread, std::abs(exact[i] - exact.front() - slope * (code(i) - code(0))));
  const int exponent = std::ilogb(spread / 8 / length);
  Base base{{}, {}, 0, {std::ldexp(std::round(std::ldexp(slope, -exponent)), exponent)}};
  base.columns.emplace_back(curve.cost_model(), base.nodes, exponent);
  for (std::size_t i = 0; i < exact.size(); ++i)
    base.at_coefficients.push_back(base.nodes[0] * code(i));
  return base;
}

Base coarse_base(const Curve& curve, const Spline& spline, int stride_bits, int exponent) {
  const std::vector<double>& exact = spline.coefficients();
  const std::size_t stride = std::size_t{1} << stride_bits;
  const std::size_t last = exact.size() - 1;
  Base base{{}, {}, stride_bits};
  for (std::size_t i = 0; i < last + stride; i += stride) {
    const double value =
        i <= last ? exact[i]
                  : std::lerp(exact[i - stride], exact[last],
                              static_cast<double>(stride) / static_cast<double>(last + stride - i));
    base.nodes.push_back(std::ldexp(std::round(std::ldexp(value, -exponent)), exponent));
  }
  base.columns.emplace_back(curve.cost_model(), base.nodes, exponent);
  for (std::size_t i = 0; i <= last; ++i) {
    base.at_coefficients.push_back(
        std::lerp(base.nodes[i / stride], base.nodes[(i + stride - 1) / stride],
                  static_cast<double>(i % stride) / static_cast<double>(stride)));
  }
  return base;
}

std::vector<Column> difference_columns(const Curve& curve, const Stored& stored,
                                       std::size_t order) {
  std::vector<double> values = stored.values;
  std::vector<Column> columns;
  for (std::size_t k = 0; k < order; ++k) {
    columns.emplace_back(curve.cost_model(), std::span(values).first(1), stored.exponent);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) values[i] = values[i + 1] - values[i];
    values.pop_back();
  }
  columns.emplace_back(curve.cost_model(), values, stored.exponent);
  return columns;
}

class Chooser {
 public:
  Chooser(const Curve& curve, int degree, SplineStorage storage)
      : curve_(curve), degree_(degree), storage_(storage) {}

  /// Whether this spline gave the best so far.
  bool consider(const Spline& spline) {
    const double before = best_.price;
    const int coarsest = std::ilogb(3 * curve_.finest() / factorial(degree_));
    bool holds = false;
    for (int exponent = coarsest; !holds && exponent > coarsest - 7; --exponent) {
      const double step = std::ldexp(factorial(degree_), exponent);
      if (storage_ != SplineStorage::residuals) {
        holds = consider(spline, exponent, {std::vector<double>(spline.coefficients().size())});
        continue;
      }
      holds = consider(spline, exponent, line_base(curve_, spline, degree_, step));
      for (int bits = 2; degree_ == 1 && bits <= 5 && (2 << bits) <= spline.grid().cells();
           ++bits) {
        holds =
            consider(spline, exponent, coarse_base(curve_, spline, bits, exponent + 1)) || holds;
      }
    }
    return best_.price < before || best_.spline == nullptr;
  }

  [[nodiscard]] const Stored& best() const { return best_; }

 private:
  bool consider(const Spline& spline, int exponent, Base base) {
    const auto codes =
        spline.rounded(base.at_coefficients, std::ldexp(factorial(degree_), exponent));
    if (!codes) return false;
    Stored stored{&spline, exponent, *codes, {}, std::move(base)};
    for (double& value : stored.values) value = std::ldexp(value, exponent);
    const bool sums = storage_ == SplineStorage::differences;
    for (std::size_t order = sums ? degree_ + 1 : 0;
         order <= (sums ? degree_ + 4U : 0) && order < stored.values.size(); ++order) {
      stored.columns = difference_columns(curve_, stored, order);
      const double code = 8.0 * static_cast<double>(order) + (stored.base.stride_bits > 0 ? 24 : 0);
      stored.price = total_price(stored.columns) + total_price(stored.base.columns) +
                     locating_price(curve_, spline.grid()) + code_price(curve_.cost_model(), code);
      if (stored.price < best_.price) best_ = stored;
    }
    return true;
  }

  const Curve& curve_;
  int degree_;
  SplineStorage storage_;
  Stored best_;
};

/// The forward differences at a cell, in steps of the coefficients.
std::vector<Value> read_differences(const Stored& stored, int degree, Value cell,
                                    const Site& site) {
  const std::size_t order = stored.columns.size() - 1;
  if (order == 0) {
    const bool is_residual = !stored.base.columns.empty();
    const auto read = stored.columns[0].store(
        site.builder, site.prefix + (is_residual ? "residuals" : "spline"),
        fmt::format("The coefficients of a B-spline of degree {}", degree), stored.exponent);
    std::vector<Value> coefficients;
    for (int k = 0; k <= degree; ++k) coefficients.push_back(read(cell + k));
    return forward_differences(coefficients);
  }
  std::vector<Variable> sums;
  for (std::size_t k = 0; k < order; ++k) {
    sums.push_back(site.builder.variable(stored.columns[k].store(
        site.builder, fmt::format("{}first{}", site.prefix, k),
        fmt::format("The first difference of order {}", k), stored.exponent)(0)));
  }
  const auto read = stored.columns.back().store(
      site.builder, site.prefix + "differences",
      fmt::format("Differences of order {} of a B-spline's coefficients", order), stored.exponent);
  const auto last = static_cast<std::int64_t>(stored.values.size() - order) - 1;
  site.builder.repeat(stored.spline->grid().cells() - 1, [&](Value i) {
    site.builder.exit_if(cell < i + 1);
    for (std::size_t k = 0; k < order; ++k)
      sums[k].set(sums[k].get() + (k + 1 < order ? sums[k + 1].get() : read(min(i, last))));
  });
  std::vector<Value> differences;
  for (int k = 0; k <= degree; ++k) differences.push_back(sums[k].get());
  return differences;
}

Scaled write_base(const Curve& curve, const Stored& stored, const Site& site) {
  const Base& base = stored.base;
  if (base.columns.empty()) return {};
  const Column& column = base.columns.front();
  if (base.stride_bits == 0) {
    if (base.nodes[0] == 0) return {};
    const Value slope = column.store(site.builder, site.prefix + "slope",
                                     "The slope of the line under the residuals")(0);
    const int dropped =
        std::max(0, std::ilogb(Curve::kReserve * curve.finest() / 2 / base.nodes[0]));
    return {slope * (site.code >> std::min(dropped, 60)),
            -column.exponent() - std::min(dropped, 60),
            std::abs(base.nodes[0]) * static_cast<double>(curve.axis().last + 1)};
  }
  std::vector<Terms> pieces;
  for (std::size_t i = 0; i + 1 < base.nodes.size(); ++i)
    pieces.push_back({base.nodes[i], base.nodes[i + 1] - base.nodes[i]});
  Horner horner(curve, Form::powers, pieces);
  const Grid::Place fine = stored.spline->grid().locate(
      site.code, std::max(1, horner.position_bits() - base.stride_bits));
  const Value within =
      ((fine.cell & ((1 << base.stride_bits) - 1)) << fine.fraction_bits) + fine.fraction;
  const auto read =
      column.store(site.builder, site.prefix + "coarse", "The coarse table under the residuals");
  const Value node = fine.cell >> base.stride_bits;
  horner.place_at({node, within, fine.fraction_bits + base.stride_bits}, false);
  return horner.evaluate(
      std::vector{horner.term(0, read(node), column.exponent()),
                  horner.term(1, read(node + 1) - read(node), column.exponent())});
}

}  // namespace

Written write_spline(const Curve& curve, int degree, const Splines& splines, SplineStorage storage,
                     const Site& site) {
  Chooser chooser(curve, degree, storage);
  const std::int64_t least = least_cells(
      curve, degree + 1, [&](std::int64_t cells) { return splines.with(cells).error(); });
  try_cell_counts(curve, least, degree + 1,
                  [&](std::int64_t cells) { return chooser.consider(splines.with(cells)); });
  const Stored& stored = chooser.best();
  if (stored.spline == nullptr) throw KernelError("no rounding of a spline holds the tolerance");

  std::vector<Terms> pieces;
  for (auto first = stored.values.begin(); first + degree != stored.values.end(); ++first) {
    pieces.push_back(spline_powers(forward_differences(Terms(first, first + degree + 1))));
  }
  Horner horner(curve, Form::powers, pieces);
  const Grid::Place place = stored.spline->grid().locate(site.code, horner.position_bits());
  horner.place_at(place, false);
  std::vector<Scaled> terms;
  for (const Value& power : spline_powers(read_differences(stored, degree, place.cell, site))) {
    terms.push_back(horner.term(terms.size(), power, stored.exponent));
  }
  return {horner.result(horner.add(horner.evaluate(terms), write_base(curve, stored, site))),
          stored.spline->grid().edges(), degree};
}

}  // namespace bitbudget::piecewise
