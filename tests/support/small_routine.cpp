#include <fmt/core.h>

#include <bitbudget/builder.hpp>
#include <random>

#include "support/kernel_corpus.hpp"

namespace bitbudget::testing {
namespace {

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }

class Routine {
 public:
  explicit Routine(std::uint64_t seed) : random_(seed) {}

  Kernel make() && {
    const Value x = folded_input();
    const int guard = pick(0, 4);
    precision_ = 4 * pick(2, 4) + guard - 1;
    Value y = pick(0, 2) == 0 ? spline(x) : horner(x);
    y = y >> guard;
    const PortType type{
        pick(0, 2) > 0 || odd_ ? PortType::Kind::signed_integer : PortType::Kind::unsigned_integer,
        precision_ - guard + 1};
    if (odd_) y = pick(0, 1) == 0 ? select(sign_ < 0, -y, y) : (y ^ sign_ >> 31) - (sign_ >> 31);
    if (pick(0, 2) > 0) y = clamp(y, type.codes().low, type.codes().high);
    KernelOutput port;
    port.name = "y";
    port.type = type;
    const CodeRange held = type.holder().codes();
    builder_.output(port, clamp(y, held.low, held.high));
    return std::move(builder_).finish();
  }

 private:
  int pick(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  /// From 0 to 2^bits_ - 1.
  Value folded_input() {
    bits_ = pick(8, 16);
    KernelInput port;
    port.name = "x";
    const int fold = pick(0, 3);
    port.type = {fold == 1 ? PortType::Kind::signed_integer : PortType::Kind::unsigned_integer,
                 bits_};
    const auto [low, high] = port.type.codes();
    port.range = {static_cast<double>(low), static_cast<double>(high)};
    const Value raw = builder_.input(port);
    odd_ = fold == 1 || (fold == 2 && pick(0, 1) == 0);
    if (fold == 0) return clamp(raw, pick(0, 1) * pick(1, 60), high - pick(0, 1) * pick(1, 60));
    if (fold == 3) return raw & high;
    sign_ = fold == 1 ? raw : (raw & high) - power(bits_ - 1);
    --bits_;
    Value x = abs(sign_);
    if (fold == 2) x = abs(x - power(--bits_));
    return min(x, power(bits_) - 1);
  }

  TableRef table(int entries, int bits) {
    std::vector<std::int64_t> values(entries);
    const std::int64_t low = pick(0, 1) * -power(bits - 1);
    for (std::int64_t& value : values)
      value = low + static_cast<std::int64_t>(random_() % power(bits));
    return builder_.table(fmt::format("t{}", tables_++), "Random numbers.", values);
  }

  Value horner(Value x) {
    const int levels = pick(0, 1) * pick(1, 4);
    const int bits = bits_ - levels;
    const Value segment = x >> bits;
    Value t = (x & (power(bits) - 1)) - pick(0, 1) * power(bits - 1);
    const bool high_words = pick(0, 2) == 0;
    const int kept = high_words ? 30 : std::min(bits, 28 - precision_);
    t = scaled(t, kept - bits);
    const bool squared = levels == 0 && pick(0, 1) == 0;
    const int shift = high_words ? 32 : kept;
    const Value factor = squared ? t * t >> shift : t;
    Value sum = 0;
    for (int d = levels == 0 ? pick(2, 5) : pick(1, 3); d >= 0; --d) {
      const int width = std::max(4, precision_ - 2 - d * pick(0, levels + 1));
      sum = (sum * factor >> (shift + (high_words ? 0 : pick(0, 1)))) +
            (table(1 << levels, width)[segment] << (pick(0, 3) == 0 ? 1 : 0));
    }
    return squared ? sum * t >> shift : sum;
  }

  /// A linear or quadratic B-spline.
  Value spline(Value x) {
    const int cells = pick(0, 1) == 0 ? 1 << pick(2, 5) : pick(3, 40);
    const int kept = std::min(bits_ - 2, 28 - precision_);
    const Value position = x * cells;
    const Value cell = position >> bits_;
    const Value t = position >> (bits_ - kept) & (power(kept) - 1);
    const TableRef points = table(cells + 2, std::min(16, precision_ - 1));
    const Value first = points[cell];
    const Value second = points[cell + 1];
    if (pick(0, 1) == 0) return first + ((second - first) * t >> kept);
    const Value bend = points[cell + 2] - second - (second - first);
    return first + second + (((second - first) * 2 + (bend * t >> kept)) * t >> kept);
  }

  std::mt19937_64 random_;
  Builder builder_;
  Value sign_;
  bool odd_ = false;
  int bits_ = 0;
  int precision_ = 0;
  int tables_ = 0;
};

}  // namespace

Kernel small_routine(std::uint64_t seed) { return Routine(seed).make(); }

}  // namespace bitbudget::testing
