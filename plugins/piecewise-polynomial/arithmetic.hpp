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

/// A polynomial's term or a partial sum: `value` * 2^-fraction_bits, no larger than `size`.
struct Scaled {
  Value value;
  int fraction_bits = 0;
  double size = 0;

  [[nodiscard]] Value in(int bits) const {
    return size == 0 ? 0 : scaled(value, bits - fraction_bits);
  }
};

/// Horner's rule, as precise as the curve's reserve needs and with as few shifts as can be: each
/// partial sum keeps whatever binary point its product left it.
class Horner {
 public:
  /// `pieces` are all the polynomials that it will evaluate.
  Horner(const Curve& curve, Form form, std::span<const Terms> pieces);

  /// What the position within a segment should have.
  [[nodiscard]] int position_bits() const { return position_bits_; }
  /// The position is t from 0 to 1 or, if centred, s from -1 to 1.
  void place_at(Grid::Place place, bool centred);

  /// Term k, given as `value` * 2^exponent. In the form `ends`, term 1 is half the rise.
  [[nodiscard]] Scaled term(std::size_t k, Value value, int exponent) const {
    return {value, -exponent, sizes_[k]};
  }
  [[nodiscard]] Scaled add(const Scaled& one, const Scaled& other) const;
  [[nodiscard]] Scaled evaluate(std::span<const Scaled> terms) const;
  /// The powers come from a table, highest first, in a loop.
  [[nodiscard]] Scaled evaluate(Builder& builder, const Column::Reader& read, int exponent) const;
  [[nodiscard]] Fixed result(const Scaled& sum) const;

 private:
  /// Up to degree 2, the form `ends` takes fewer operations in t than in s.
  [[nodiscard]] bool is_short_bulge() const { return form_ == Form::ends && sizes_.size() <= 3; }
  /// `later` products follow it.
  [[nodiscard]] Scaled times(const Scaled& factor, int later) const;
  [[nodiscard]] Scaled powers(std::span<const Scaled> terms, int later) const;

  Form form_;
  bool is_integer_;
  std::vector<double> sizes_;
  double factor_ = 0;  // The largest value that is multiplied.
  int guard_bits_;     // The fraction bits that every partial sum needs.
  int position_bits_;
  Scaled position_;
  bool takes_high_word_ = false;  // Of 64-bit products, as 32 bits are too few.
};

/// One column per term.
std::vector<Column> term_columns(const Curve& curve, std::span<const Terms> pieces,
                                 std::span<const int> exponents);

/// Stores the columns from `first` on, and reads the terms of one segment.
std::vector<Scaled> read_terms(const Site& site, const Horner& horner, Form form,
                               std::span<const Column> columns, std::size_t first, Value segment);

}  // namespace bitbudget::piecewise
