#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/grid.hpp>

#include "column.hpp"
#include "piece.hpp"

namespace bitbudget::piecewise {

/// One output, written into a kernel.
struct Written {
  Fixed value;
  std::vector<std::int64_t> edges;  ///< In the curve's codes.
  int degree = 0;
};

/// Where a layout writes.
struct Site {
  Builder& builder;
  Value code;          ///< The curve's.
  std::string prefix;  ///< For the names of tables.
};

/// How precisely Horner's rule must work to stay within the curve's reserve.
class Precision {
 public:
  /// `pieces` are the polynomials in `form`. The steps of their numbers are those of `columns`.
  Precision(const Curve& curve, Form form, std::span<const Terms> pieces,
            std::span<const Column> columns);

  [[nodiscard]] int fraction_bits() const { return fraction_bits_; }
  /// Of the position within a segment.
  [[nodiscard]] int position_bits() const { return position_bits_; }
  [[nodiscard]] Fixed result(Value value) const { return {value, fraction_bits_, is_integer_}; }

  using Multiplier = std::function<Value(Value)>;
  /// Multiplies by the position: t from 0 to 1 or, if centred, s from -1 to 1. It takes a 32-bit
  /// product where that is wide enough, else the high word of a 64-bit one.
  [[nodiscard]] Multiplier times(Grid::Place place, bool centred) const;

 private:
  int fraction_bits_;
  int position_bits_;
  int factor_bits_;  // Of the largest value that is multiplied.
  bool is_integer_;
};

/// In the form `ends`, the second term is half the rise, rather than y1.
Value horner(Form form, std::span<const Value> terms, const Precision::Multiplier& times);

/// One column per term.
std::vector<Column> term_columns(const Curve& curve, std::span<const Terms> pieces,
                                 std::span<const int> exponents);

/// Stores the columns from `first` on, and reads the terms of one segment.
std::vector<Value> read_terms(const Site& site, Form form, std::span<const Column> columns,
                              std::size_t first, Value segment, int fraction_bits);

}  // namespace bitbudget::piecewise
