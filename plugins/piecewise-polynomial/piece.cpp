#include "piece.hpp"

#include <algorithm>
#include <bitbudget/remez.hpp>
#include <cmath>

namespace bitbudget::piecewise {
namespace {

PolynomialFit fit_bands(const Bands& bands, int degree) {
  return remez(bands.x, bands.centre, bands.half, degree, 1);
}

/// The corridor for q, if the result is known(s) + factor(s) q(s). Rows without a say are left out.
template <class Known, class Factor>
Bands quotient(const Bands& bands, const Known& known, const Factor& factor) {
  Bands rest;
  for (auto* column : {&rest.x, &rest.centre, &rest.half}) column->reserve(bands.size());
  for (std::size_t row = 0; row < bands.size(); ++row) {
    const double s = bands.x[row];
    const double scale = factor(s);
    if (scale < 1e-12) continue;
    rest.x.push_back(s);
    rest.centre.push_back((bands.centre[row] - known(s)) / scale);
    rest.half.push_back(bands.half[row] / scale);
  }
  return rest;
}

class Rounder {
 public:
  Rounder(const Curve& curve, const Bands& bands, const PieceRequest& request)
      : curve_(curve),
        bands_(bands),
        request_(request),
        tries_(request.second_tries),
        terms_(request.exponents.size()) {}

  std::optional<Terms> run() {
    const bool found =
        request_.form == Form::powers ? round_powers(bands_, 0, degree()) : round_start();
    return found ? std::optional(terms_) : std::nullopt;
  }

 private:
  [[nodiscard]] int degree() const { return static_cast<int>(terms_.size()) - 1; }

  template <class Rest>
  bool round_term(std::size_t term, double exact, const Rest& rest) {
    const double step = std::ldexp(1.0, request_.exponents[term]);
    const double nearest = step * std::round(exact / step);
    terms_[term] = nearest;
    if (rest()) return true;
    if (tries_-- <= 0) return false;
    terms_[term] = nearest + (exact > nearest ? step : -step);
    return rest();
  }

  /// The terms from `first` on are a polynomial's powers, of which `power` is the highest still
  /// open.
  bool round_powers(const Bands& bands, std::size_t first, int power) {
    if (power < 0) return holds();
    const PolynomialFit fit = fit_bands(bands, power);
    if (fit.error > 1) return false;
    return round_term(first + power, fit.coefficients.back(), [&] {
      if (power == 0) return holds();
      Bands rest = bands;
      for (std::size_t row = 0; row < rest.size(); ++row) {
        double part = terms_[first + power];
        for (int k = 0; k < power; ++k) part *= rest.x[row];
        rest.centre[row] -= part;
      }
      return round_powers(rest, first, power - 1);
    });
  }

  bool round_start() {
    if (request_.start) {
      terms_[0] = *request_.start;
      return round_end();
    }
    const PolynomialFit fit = fit_bands(bands_, degree());
    if (fit.error > 1) return false;
    return round_term(0, evaluate_polynomial(fit.coefficients, -1), [&] { return round_end(); });
  }

  bool round_end() {
    double end = request_.end.value_or(0);
    if (!request_.end) {
      const PolynomialFit fit =
          fit_bands(quotient(
                        bands_, [&](double) { return terms_[0]; }, [](double s) { return 1 + s; }),
                    degree() - 1);
      if (fit.error > 1) return false;
      end = terms_[0] + 2 * evaluate_polynomial(fit.coefficients, 1);
    }
    return round_term(1, end, [&] {
      if (degree() == 1) return holds();
      const auto line = [&](double s) {
        return evaluate(Form::ends, std::span(terms_).first(2), s);
      };
      return round_powers(quotient(bands_, line, [](double s) { return 1 - s * s; }), 2,
                          degree() - 2);
    });
  }

  [[nodiscard]] bool holds() const {
    std::vector<double> results(bands_.size());
    for (std::size_t row = 0; row < results.size(); ++row) {
      results[row] = evaluate(request_.form, terms_, bands_.x[row]);
      if (!(std::abs(results[row] - bands_.centre[row]) <= bands_.half[row])) return false;
    }
    return curve_.keeps_direction(results);
  }

  const Curve& curve_;
  const Bands& bands_;
  const PieceRequest& request_;
  int tries_;
  Terms terms_;
};

}  // namespace

Bands in_segment(Bands bands, double begin, double length) {
  for (double& x : bands.x) x = 2 * (x - begin) / length - 1;
  return bands;
}

double evaluate(Form form, std::span<const double> terms, double s) {
  if (form == Form::powers) return evaluate_polynomial(terms, s);
  return terms[0] + (terms[1] - terms[0]) * (1 + s) / 2 +
         (1 - s * s) * evaluate_polynomial(terms.subspan(2), s);
}

std::vector<int> balanced_exponents(int degree, int first) {
  std::vector<int> exponents;
  for (int term = 0; term <= degree; ++term) exponents.push_back(first + std::max(0, term - 1));
  return exponents;
}

std::optional<Terms> fit_piece(const Curve& curve, const Bands& bands,
                               const PieceRequest& request) {
  return Rounder(curve, bands, request).run();
}

}  // namespace bitbudget::piecewise
