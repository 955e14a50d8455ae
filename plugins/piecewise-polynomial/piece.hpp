#pragma once

#include <optional>

#include "curve.hpp"

namespace bitbudget::piecewise {

/// One polynomial of degree d over a segment that runs from s = -1 to s = 1, in d + 1 terms:
/// - powers: c0 + c1 s + ... + cd s^d
/// - ends: the line from y0 to y1, plus (1 - s^2) (b0 + b1 s + ...). Neighbours can share their
/// ends.
enum class Form { powers, ends };

using Terms = std::vector<double>;

/// The rows of a segment of `length` codes from `begin`, with x turned into s.
Bands in_segment(Bands bands, double begin, double length);

double evaluate(Form form, std::span<const double> terms, double s);

/// Steps that weigh about equally in the error, as exponents of two. A higher term can be coarser,
/// as the lower ones make up for its rounding.
std::vector<int> balanced_exponents(int degree, int first);

/// Rounds term after term, and after each fits the rest anew.
struct PieceRequest {
  Form form = Form::powers;
  std::vector<int> exponents;   ///< Each term is a multiple of 2^exponent.
  int second_tries = 0;         ///< How often a term may try its other neighbour.
  std::optional<double> start;  ///< y0, already rounded.
  std::optional<double> end;    ///< About y1.
};

/// Terms that stay in the corridor and keep its direction, if it finds any.
std::optional<Terms> fit_piece(const Curve& curve, const Bands& bands, const PieceRequest& request);

}  // namespace bitbudget::piecewise
