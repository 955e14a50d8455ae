#pragma once

// Vector code is written once, with the compiler's vector types, and inlined into a function for
// each instruction set. Vectors travel by reference: by value, their ABI depends on the set.

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace bitbudget::vectors {

using Float4 = float __attribute__((vector_size(16)));
using Float8 = float __attribute__((vector_size(32)));
using Float16 = float __attribute__((vector_size(64)));

template <class Vector>
constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);

/// Whether every processor that this build runs on has fused multiply-add.
#ifdef FP_FAST_FMAF
constexpr bool baseline_fuses = true;
#else
constexpr bool baseline_fuses = false;
#endif

#ifdef __x86_64__
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
inline bool has_avx512() { return __builtin_cpu_supports("avx512f"); }
#endif

template <class Vector>
[[gnu::always_inline]] inline void load(Vector& vector, const float* from) {
  using Unaligned [[gnu::aligned(4), gnu::may_alias]] = Vector;
  vector = *reinterpret_cast<const Unaligned*>(from);
}

template <class Vector>
[[gnu::always_inline]] inline void store(const Vector& vector, float* to) {
  using Unaligned [[gnu::aligned(4), gnu::may_alias]] = Vector;
  *reinterpret_cast<Unaligned*>(to) = vector;
}

/// result = left * right + addend, where `left` may be a float. Fusing in software would be
/// hundreds of times slower.
template <bool fused, class Vector, class Left>
[[gnu::always_inline]] inline void multiply_add(Vector& result, const Left& left,
                                                const Vector& right, const Vector& addend) {
  if constexpr (fused) {
    Vector sum = {};
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes<Vector>; ++lane) {
      if constexpr (std::is_same_v<Left, float>) {
        sum[lane] = std::fma(left, right[lane], addend[lane]);
      } else {
        sum[lane] = std::fma(left[lane], right[lane], addend[lane]);
      }
    }
    result = sum;
  } else {
    result = left * right + addend;
  }
}

}  // namespace bitbudget::vectors
