#include <algorithm>
#include <array>
#include <bitbudget/matrix_product.hpp>
#include <cstring>
#include <stdexcept>

#include "fitting/vectors.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t tile_rows = 6;      // With two vectors each: 12 of AVX2's 16 registers.
constexpr std::size_t panel_depth = 256;  // A panel of `right` stays in the first cache,
constexpr std::size_t band_rows = 192;    // and a band of `left` in the second.

struct Product {
  ConstMatrix left;
  ConstMatrix right;
  MutableMatrix result;
  bool adds = false;
  bool skips_zeros = false;
};

/// The part of `matrix` from (row, column) on, of at most the given size.
template <class Value>
MatrixSpan<Value> part(const MatrixSpan<Value>& matrix, std::size_t row, std::size_t column,
                       std::size_t rows, std::size_t columns) {
  return {matrix.values.subspan(row * matrix.row_stride + column * matrix.column_stride),
          std::min(rows, matrix.rows - row), std::min(columns, matrix.columns - column),
          matrix.row_stride, matrix.column_stride};
}

/// Copies `from` into contiguous rows of `width`, padded with zeros.
template <std::size_t width, class Value>
[[gnu::always_inline]] inline void pack(const MatrixSpan<Value>& from, float* to) {
  if (from.columns == width && from.column_stride == 1) {
    for (std::size_t row = 0; row < from.rows; ++row) {
      std::memcpy(to + row * width, &from(row, 0), width * sizeof(float));
    }
    return;
  }
  if (from.columns < width) std::fill_n(to, from.rows * width, 0.0F);
  for (std::size_t row = 0; row < from.rows; ++row) {
    for (std::size_t column = 0; column < from.columns; ++column) {
      to[row * width + column] = from(row, column);
    }
  }
}

/// Fills a whole tile. If `left` has too few rows, its last one is repeated.
template <class Vector, bool fused>
[[gnu::always_inline]] inline void multiply_tile(const ConstMatrix& left, const float* panel,
                                                 bool adds, float* tile, std::size_t stride) {
  constexpr std::size_t lanes = vectors::lanes<Vector>;
  const float* rows[tile_rows];
  Vector sums[tile_rows][2];
#pragma GCC unroll 6
  for (std::size_t row = 0; row < tile_rows; ++row) {
    rows[row] = &left(std::min(row, left.rows - 1), 0);
    Vector low = {};
    Vector high = {};
    if (adds) {
      vectors::load(low, tile + row * stride);
      vectors::load(high, tile + row * stride + lanes);
    }
    sums[row][0] = low;
    sums[row][1] = high;
  }
  for (std::size_t term = 0; term < left.columns; ++term, panel += 2 * lanes) {
    Vector low;
    Vector high;
    vectors::load(low, panel);
    vectors::load(high, panel + lanes);
#pragma GCC unroll 6
    for (std::size_t row = 0; row < tile_rows; ++row) {
      const float factor = rows[row][term * left.column_stride];
      vectors::multiply_add<fused>(sums[row][0], factor, low, sums[row][0]);
      vectors::multiply_add<fused>(sums[row][1], factor, high, sums[row][1]);
    }
  }
#pragma GCC unroll 6
  for (std::size_t row = 0; row < tile_rows; ++row) {
    vectors::store(sums[row][0], tile + row * stride);
    vectors::store(sums[row][1], tile + row * stride + lanes);
  }
}

/// Multiplies a band of `left` by a packed panel. Tiles at the edges go through a buffer.
template <class Vector, bool fused>
[[gnu::always_inline]] inline void multiply_panel(const ConstMatrix& band, const float* panel,
                                                  bool adds, const MutableMatrix& result) {
  constexpr std::size_t width = 2 * vectors::lanes<Vector>;
  std::array<float, tile_rows* width> buffer = {};
  for (std::size_t first = 0; first < band.rows; first += tile_rows) {
    const MutableMatrix tile = part(result, first, 0, tile_rows, width);
    const bool whole = tile.rows == tile_rows && tile.columns == width && tile.column_stride == 1;
    if (!whole && adds) pack<width>(tile, buffer.data());
    multiply_tile<Vector, fused>(part(band, first, 0, tile_rows, band.columns), panel, adds,
                                 whole ? tile.values.data() : buffer.data(),
                                 whole ? tile.row_stride : width);
    if (whole) continue;
    for (std::size_t row = 0; row < tile.rows; ++row) {
      for (std::size_t column = 0; column < tile.columns; ++column) {
        tile(row, column) = buffer[row * width + column];
      }
    }
  }
}

/// Adds a row of `right` to the result for each element of `left` that is not zero.
template <bool fused>
[[gnu::always_inline]] inline void add_scaled_rows(const Product& product) {
  const std::size_t columns = product.right.columns;
  for (std::size_t term = 0; term < product.left.columns; ++term) {
    for (std::size_t row = 0; row < product.left.rows; ++row) {
      const float factor = product.left(row, term);
      if (factor == 0) continue;
      const float* from = &product.right(term, 0);
      float* to = &product.result(row, 0);
      for (std::size_t at = 0; at < columns; ++at) {
        to[at] = fused ? std::fma(factor, from[at], to[at]) : factor * from[at] + to[at];
      }
    }
  }
}

/// Judges by a few columns of `left`. A wrong guess costs only time.
bool skipping_pays(const Product& product) {
  const auto& [left, right, result, adds, skips_zeros] = product;
  if (right.columns < 64 || right.column_stride != 1 || result.column_stride != 1) return false;
  std::size_t seen = 0;
  std::size_t nonzero = 0;
  for (std::size_t term = 0; term < left.columns; term += 16, seen += left.rows) {
    for (std::size_t row = 0; row < left.rows; ++row) nonzero += left(row, term) != 0 ? 1 : 0;
  }
  return 6 * nonzero < seen;
}

/// Every element adds its terms one by one in their order, whatever the width of the vectors.
template <class Vector, bool fused>
[[gnu::always_inline]] inline void multiply_with(const Product& product) {
  constexpr std::size_t width = 2 * vectors::lanes<Vector>;
  const auto& [left, right, result, adds, skips_zeros] = product;
  if (skips_zeros && skipping_pays(product)) return add_scaled_rows<fused>(product);
  alignas(Vector) std::array<float, panel_depth * width> panel;
  for (std::size_t row = 0; row < left.rows; row += band_rows) {
    for (std::size_t term = 0; term < left.columns; term += panel_depth) {
      const ConstMatrix band = part(left, row, term, band_rows, panel_depth);
      for (std::size_t column = 0; column < right.columns; column += width) {
        pack<width>(part(right, term, column, panel_depth, width), panel.data());
        multiply_panel<Vector, fused>(band, panel.data(), adds || term > 0,
                                      part(result, row, column, band_rows, width));
      }
    }
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void multiply_avx2(const Product& product) {
  multiply_with<vectors::Float8, true>(product);
}

[[gnu::target("avx512f,fma")]] void multiply_avx512(const Product& product) {
  multiply_with<vectors::Float16, true>(product);
}
#endif

template <class Value>
bool fits_its_span(const MatrixSpan<Value>& matrix) {
  return matrix.rows == 0 || matrix.columns == 0 ||
         (matrix.rows - 1) * matrix.row_stride + (matrix.columns - 1) * matrix.column_stride <
             matrix.values.size();
}

void compute(const Product& product) {
  const auto& [left, right, result, adds, skips_zeros] = product;
  if (left.columns != right.rows || left.rows != result.rows || right.columns != result.columns) {
    throw std::invalid_argument("the shapes of a matrix product disagree");
  }
  if (!fits_its_span(left) || !fits_its_span(right) || !fits_its_span(result)) {
    throw std::invalid_argument("a matrix is larger than its span");
  }
  if (left.columns == 0 && !adds) {
    for (std::size_t row = 0; row < result.rows; ++row) {
      for (std::size_t column = 0; column < result.columns; ++column) result(row, column) = 0;
    }
  }
#ifdef __x86_64__
  // Up to 16 columns would leave half of the wider tile empty.
  if (vectors::has_avx512() && result.columns > 16) return multiply_avx512(product);
  if (vectors::has_avx2()) return multiply_avx2(product);
#endif
  multiply_with<vectors::Float4, vectors::baseline_fuses>(product);
}

}  // namespace

void multiply(const ConstMatrix& left, const ConstMatrix& right, const MutableMatrix& product) {
  compute({left, right, product, false});
}

void multiply_add(const ConstMatrix& left, const ConstMatrix& right, const MutableMatrix& product) {
  compute({left, right, product, true});
}

void multiply_add_sparse(const ConstMatrix& left, const ConstMatrix& right,
                         const MutableMatrix& product) {
  compute({left, right, product, true, true});
}

}  // namespace bitbudget
