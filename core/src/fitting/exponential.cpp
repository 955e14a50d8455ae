#include <algorithm>
#include <array>
#include <bitbudget/matrix_product.hpp>
#include <cstdint>
#include <limits>

#include "fitting/vectors.hpp"

namespace bitbudget {
namespace {

// Eight lanes on every processor, so that sums have one order.
using vectors::Float8;
using Bits8 = std::uint32_t __attribute__((vector_size(32)));
constexpr std::size_t lane_count = vectors::lanes<Float8>;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// e^x = 2^n e^r with |r| <= ln(2) / 2, for x up to 88. Below `least` it gives 0.
template <bool fused>
[[gnu::always_inline]] inline void exponentiate_lanes(Float8& x, float least) {
  constexpr Float8 zero = {};
  constexpr float rounder = 0x1.8p23F + 127;  // Leaves n + 127, an exponent, in the low bits.
  constexpr float ln2_high = 0.693359375F;    // Short, so that n times it is exact.
  constexpr float ln2_low = -2.12194440e-4F;
  const auto vanishes = x < least;
  Float8 rest = vanishes ? zero : x;
  Float8 rounded;
  vectors::multiply_add<fused>(rounded, rest, zero + 1.44269504F, zero + rounder);
  const Float8 n = rounded - rounder;
  vectors::multiply_add<fused>(rest, n, zero - ln2_high, rest);
  vectors::multiply_add<fused>(rest, n, zero - ln2_low, rest);
  constexpr float taylor[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
  Float8 series = zero + 1.0F / 5040;
#pragma GCC unroll 7
  for (const float coefficient : taylor) {
    vectors::multiply_add<fused>(series, series, rest, zero + coefficient);
  }
  const auto power = reinterpret_cast<Float8>(reinterpret_cast<Bits8>(rounded) << 23);
  x = vanishes ? zero : series * power;
}

/// Lets `change` work on each vector of `values`. The last is padded with minus infinity.
template <class Change>
[[gnu::always_inline]] inline void change_vectors(std::span<float> values, const Change& change) {
  const std::size_t whole = values.size() / lane_count * lane_count;
  for (std::size_t first = 0; first < whole; first += lane_count) {
    Float8 x;
    vectors::load(x, &values[first]);
    change(x);
    vectors::store(x, &values[first]);
  }
  if (whole == values.size()) return;
  const std::span<float> rest = values.subspan(whole);
  std::array<float, lane_count> padded;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    padded[lane] = lane < rest.size() ? rest[lane] : -infinity;
  }
  Float8 x;
  vectors::load(x, padded.data());
  change(x);
  for (std::size_t lane = 0; lane < rest.size(); ++lane) rest[lane] = x[lane];
}

template <bool fused>
[[gnu::always_inline]] inline void exponentiate_with(std::span<float> values) {
  change_vectors(values, [](Float8& x) {
    const auto overflows = x > 88.0F;
    exponentiate_lanes<fused>(x, -87);
    x = overflows ? Float8{} + infinity : x;
  });
}

template <bool fused>
[[gnu::always_inline]] inline double softmax_with(std::span<float> values) {
  Float8 peaks = Float8{} - infinity;
  change_vectors(values, [&](const Float8& x) { peaks = peaks > x ? peaks : x; });
  float peak = peaks[0];
  for (std::size_t lane = 1; lane < lane_count; ++lane) peak = std::max(peak, +peaks[lane]);

  Float8 sums = {};
  change_vectors(values, [&](Float8& x) {
    x -= peak;
    exponentiate_lanes<fused>(x, -40);
    sums += x;
  });
  const float sum =
      ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
  const float share = 1 / sum;
  for (float& value : values) value *= share;
  return peak + std::log(double{sum});
}

#ifdef __x86_64__
[[gnu::target("avx2,fma"), gnu::flatten]] void exponentiate_avx2(std::span<float> values) {
  exponentiate_with<true>(values);
}

[[gnu::target("avx2,fma"), gnu::flatten]] double softmax_avx2(std::span<float> values) {
  return softmax_with<true>(values);
}
#endif

}  // namespace

void exponentiate(std::span<float> values) {
#ifdef __x86_64__
  if (vectors::has_avx2()) return exponentiate_avx2(values);
#endif
  exponentiate_with<vectors::baseline_fuses>(values);
}

double softmax(std::span<float> values) {
#ifdef __x86_64__
  if (vectors::has_avx2()) return softmax_avx2(values);
#endif
  return softmax_with<vectors::baseline_fuses>(values);
}

}  // namespace bitbudget
