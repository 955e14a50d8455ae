#pragma once

// Float arithmetic for fitting, in the calling thread, with vector code chosen at run time. Sums
// have a fixed order, so all processors with fused multiply-add give the same bits.

#include <cstddef>
#include <span>

namespace bitbudget {

/// A view in which element (i, j) is values[i * row_stride + j * column_stride].
/// `{values, rows, columns}` is a row-major matrix.
template <class Value>
struct MatrixSpan {
  std::span<Value> values;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;

  [[nodiscard]] MatrixSpan transposed() const {
    return {values, columns, rows, column_stride, row_stride};
  }
  [[nodiscard]] Value& operator()(std::size_t row, std::size_t column) const {
    return values[row * row_stride + column * column_stride];
  }
};
using ConstMatrix = MatrixSpan<const float>;
using MutableMatrix = MatrixSpan<float>;

/// product = left * right. The product must not overlap a factor. It is fastest when `right` and
/// `product` have a column stride of 1, and a multiple of 16 columns. Throws std::invalid_argument
/// if the shapes disagree or exceed their spans.
void multiply(const ConstMatrix& left, const ConstMatrix& right, const MutableMatrix& product);

/// product += left * right, under the same rules.
void multiply_add(const ConstMatrix& left, const ConstMatrix& right, const MutableMatrix& product);

/// The same for a finite `right`, but faster if most of `left` is zero.
void multiply_add_sparse(const ConstMatrix& left, const ConstMatrix& right,
                         const MutableMatrix& product);

/// Replaces each x by e^x, to a relative 2e-7. Below -87 it gives 0, never a denormal, and above 88
/// infinity. NaN stays NaN.
void exponentiate(std::span<float> values);

/// Replaces each x by e^x / sum, and returns log(sum). The greatest x must be finite; others may be
/// minus infinity. Those more than 40 below it give 0, which keeps denormals out of later products.
double softmax(std::span<float> values);

}  // namespace bitbudget
