#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/kernel.hpp>
#include <bitbudget/quantize.hpp>
#include <cmath>

namespace bitbudget {
namespace {

Interval code_range(const FixedFormat& format) {
  const double count = std::ldexp(1.0, format.bits);
  return format.is_signed ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
}

}  // namespace

FixedFormat FixedFormat::holding(std::span<const double> values, int bits) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    throw KernelError("a fitted number is not finite");
  }
  const auto [low, high] = std::ranges::minmax(values);
  const double largest = std::max(-low, high);
  if (largest == 0) return {bits, 0, false};
  for (int fraction_bits = bits - std::ilogb(largest);; --fraction_bits) {
    const double least = std::round(std::ldexp(low, fraction_bits));
    const FixedFormat format{bits, fraction_bits, least < 0};
    const Interval codes = code_range(format);
    if (codes.contains(least) && codes.contains(std::round(std::ldexp(high, fraction_bits)))) {
      return format;
    }
  }
}

std::int64_t FixedFormat::code(double value) const {
  const Interval range = code_range(*this);
  return std::llround(std::clamp(std::ldexp(value, fraction_bits), range.low, range.high));
}

std::vector<std::int64_t> FixedFormat::codes(std::span<const double> values) const {
  const Interval range = code_range(*this);
  const double scale = std::ldexp(1.0, fraction_bits);
  std::vector<std::int64_t> result;
  result.reserve(values.size());
  for (const double value : values) {
    result.push_back(std::llround(std::clamp(value * scale, range.low, range.high)));
  }
  return result;
}

double FixedFormat::value(std::int64_t code) const {
  return std::ldexp(static_cast<double>(code), -fraction_bits);
}

int magnitude_bits(std::span<const std::int64_t> codes) {
  std::int64_t largest = 0;
  for (const std::int64_t code : codes) largest = std::max(largest, std::abs(code));
  return bits_needed({0, largest});
}

}  // namespace bitbudget
