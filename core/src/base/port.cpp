#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <bitbudget/error.hpp>
#include <bitbudget/port.hpp>
#include <charconv>
#include <cmath>

namespace bitbudget {

std::optional<PortType> PortType::parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  int bits = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + 1, end, bits).ptr != end) return std::nullopt;
  if (text[0] == 'f' && (bits == 32 || bits == 64)) return PortType{Kind::floating, bits};
  if (text[0] == 'u' && bits >= 1 && bits <= 32) return PortType{Kind::unsigned_integer, bits};
  if (text[0] == 'i' && bits >= 2 && bits <= 32) return PortType{Kind::signed_integer, bits};
  return std::nullopt;
}

std::string PortType::name() const {
  return fmt::format("{}{}", "fui"[static_cast<int>(kind)], bits);
}

CodeRange PortType::codes() const {
  const std::int64_t count = std::int64_t{1} << bits;
  return kind == Kind::signed_integer ? CodeRange{-count / 2, count / 2 - 1}
                                      : CodeRange{0, count - 1};
}

PortType PortType::holder() const {
  return {kind, std::max(8, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits))))};
}

Interval Input::raw_range() const {
  if (!type.is_integer()) {
    if (range) return *range;
    throw InputError(fmt::format("{}: input '{}' is {} and needs a range; add range = [low, high]",
                                 where, name, type.name()));
  }
  const Interval all{static_cast<double>(type.codes().low), static_cast<double>(type.codes().high)};
  if (!range) return all;
  // An end that is a whole code but for the last digits of a division stays inside.
  const auto slack = [](double code) { return 1e-9 + 1e-15 * std::abs(code); };
  const Interval exact{raw(range->low), raw(range->high)};
  const Interval inside{std::max(all.low, std::ceil(exact.low - slack(exact.low))),
                        std::min(all.high, std::floor(exact.high + slack(exact.high)))};
  if (inside.low > inside.high) {
    throw InputError(fmt::format(
        "{}: the range [{}, {}] of input '{}' is empty: it holds no code of {}, which spans "
        "[{}, {}] in steps of {}; change range, type or step",
        where, range->low, range->high, name, type.name(), real(all.low), real(all.high), step));
  }
  return inside;
}

}  // namespace bitbudget
