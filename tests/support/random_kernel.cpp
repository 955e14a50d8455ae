#include "support/random_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/builder.hpp>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace bitbudget::testing {
namespace {

/// Unlike the standard distributions, it draws the same numbers with every library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  template <class Integer>
  Integer between(Integer low, Integer high) {
    return low + static_cast<Integer>(engine_() % (static_cast<std::uint64_t>(high - low) + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  template <class Item>
  Item among(const std::vector<Item>& items) {
    return items[between<std::size_t>(0, items.size() - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

constexpr std::int64_t power(int bits) { return std::int64_t{1} << bits; }

/// A value whose magnitude is at most 2^bits.
struct Sized {
  Value value;
  int bits = 0;
};

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : dice_(seed) {}

  Kernel generate() && {
    for (int i = dice_.between(1, 3); i > 0; --i) add_input(fmt::format("x{}", i));
    add_body();
    for (int i = dice_.between(1, 3); i > 0; --i) add_output(fmt::format("y{}", i));
    return std::move(builder_).finish();
  }

  Kernel classifier() && {
    PortType type = any_type();
    type.bits = std::min(type.bits, 32);
    features_ = dice_.between(1, 9);
    const int classes = 8;
    builder_.classify({type, std::vector<Feature>(features_, {"x"})},
                      std::vector<std::string>(classes, "class"));
    pool_.push_back({builder_.feature(0, 20), 32});
    add_body();
    builder_.output({{"label", {PortType::Kind::signed_integer, 16}}},
                    pool_.back().value & (classes - 1));
    if (dice_.one_in(4)) return std::move(builder_).finish();
    const Scratch shares = builder_.scratch(classes);
    for (int i = 0; i < classes; ++i) shares.set(i, dice_.among(pool_).value & 0xFFFF);
    builder_.output({{"probabilities", {PortType::Kind::unsigned_integer, 16}}}, shares);
    return std::move(builder_).finish();
  }

 private:
  static constexpr int widest = 60;

  void add_body() {
    scratch_size_ = dice_.one_in(6) ? 80 : dice_.between(1, 6);
    scratch_ = builder_.scratch(scratch_size_);
    add_block(dice_.between(4, 24), 0);
  }

  Sized feature() {
    const Value index = up_to(features_ - 1);
    const Value exponent = dice_.one_in(2) ? up_to(200) - 100 : up_to(30);
    return {builder_.feature(index, exponent), 32};
  }

  PortType any_type() {
    const int bits = dice_.one_in(2) ? dice_.among<int>({8, 16, 32}) : dice_.between(2, 32);
    return dice_.among<PortType>({{PortType::Kind::floating, dice_.one_in(2) ? 32 : 64},
                                  {PortType::Kind::unsigned_integer, bits},
                                  {PortType::Kind::signed_integer, bits}});
  }

  void add_input(const std::string& name) {
    KernelInput port{{name, any_type()}};
    port.wraps = dice_.one_in(3);
    if (port.type.is_integer()) {
      port.range = {static_cast<double>(port.type.codes().low + dice_.between(0, 1)),
                    static_cast<double>(port.type.codes().high - dice_.between(0, 1))};
    } else {
      port.range.low = dice_.one_in(3) ? 0 : 20 * dice_.fraction() - 10;
      port.range.high = port.range.low + 0.01 + 10 * dice_.fraction();
      port.code_bits = dice_.between(1, dice_.one_in(3) ? widest : 32);
    }
    const int bits = port.type.is_integer() ? port.type.holder().bits : port.code_bits;
    pool_.push_back({builder_.input(port), bits});
  }

  void add_output(const std::string& name) {
    KernelOutput port{{name, any_type()}};
    // Mixing in many values keeps most of the program alive.
    Sized sum = pool_.back();
    for (const Sized& other : pool_) {
      if (dice_.one_in(2)) continue;
      sum = {fit(sum, widest - 1).value + fit(other, widest - 1).value,
             std::min(widest, std::max(sum.bits, other.bits) + 1)};
    }
    if (port.type.is_integer()) {
      const CodeRange codes = port.type.codes();
      sum.value = dice_.one_in(4) ? clamp(sum.value, codes.low, codes.high)
                                  : ((sum.value ^ (sum.value >> 29)) & codes.width()) + codes.low;
    } else {
      port.fraction_bits = dice_.between(-4, 50);
    }
    builder_.output(port, sum.value);
  }

  Sized fit(Sized x, int bits) {
    if (x.bits <= bits) return x;
    if (dice_.one_in(2)) return {x.value >> (x.bits - bits), bits};
    if (dice_.one_in(3)) return {clamp(x.value, -power(bits), power(bits)), bits};
    return {(x.value & (power(bits) - 1)) - power(bits) / 2, bits};
  }

  Sized pick(int bits = widest) {
    if (!dice_.one_in(6)) return fit(dice_.among(pool_), bits);
    const int size = dice_.between(0, bits);
    return {dice_.between(-power(size), power(size)), size};
  }

  /// From 0 to `last`.
  Value up_to(std::int64_t last) {
    if (dice_.one_in(4)) return dice_.between<std::int64_t>(0, last);
    if (!counters_.empty() && dice_.one_in(2)) return min(dice_.among(counters_), last);
    const Value x = dice_.among(pool_).value;
    return dice_.one_in(2) ? x & last : clamp(x & 127, 0, last);
  }

  Value condition() {
    const Sized a = pick();
    return dice_.one_in(4) ? a.value & 1 : a.value < pick(a.bits).value;
  }

  Sized table_entry() {
    const int bits = dice_.between(1, dice_.one_in(4) ? widest : 20);
    const std::int64_t low = dice_.one_in(2) ? -power(bits - 1) : 0;
    std::vector<std::int64_t> values(dice_.one_in(5) ? 1 : dice_.between(2, 70));
    for (std::int64_t& value : values) value = dice_.between(low, low + power(bits) - 1);
    const Value index = up_to(std::ssize(values) - 1);
    return {builder_.table("table", "Random entries.", values, bits)[index], bits};
  }

  Sized bit_field() {
    const int width = dice_.between(1, 24);
    const int slack = dice_.between(0, 70);
    std::vector<std::int64_t> bits(width + slack);
    for (std::int64_t& bit : bits) bit = dice_.between(0, 1);
    const Value position = up_to(slack);
    return {builder_.table("stream", "Random bits.", bits, 1).bits(position, up_to(width)), width};
  }

  Sized remainder(Sized a) {
    const int shift = dice_.between(1, 12);
    if (dice_.one_in(2)) return {a.value - a.value / (shift + 2) * (shift + 2), 4};
    const Value cell = a.value >> shift;
    const Value kept = dice_.one_in(2) ? cell : min(cell, dice_.between(0, 9));
    return {a.value - (kept << shift), std::max(a.bits, shift + 4) + 1};
  }

  Sized expression() {
    const int size = dice_.among<int>({14, 30, 31, widest - 1});
    const Sized a = pick(size);
    const Sized b = pick(size);
    const int both = std::max(a.bits, b.bits);
    const int room = dice_.between(0, widest - a.bits);
    switch (dice_.between(0, 15)) {
      case 0:
        return {a.value + b.value, both + 1};
      case 1:
        return {a.value - b.value, both + 1};
      case 2: {
        const Sized factor = pick(room);
        return {a.value * factor.value, a.bits + factor.bits};
      }
      case 3: {
        const Sized root = pick(dice_.one_in(2) ? 15 : 30);
        return {root.value * root.value, 2 * root.bits};
      }
      case 4:
        return {a.value / (abs(pick(dice_.between(1, 40)).value) + 1), a.bits};
      case 5:
        return {a.value << up_to(room), a.bits + room};
      case 6:
        return {a.value >> up_to(dice_.one_in(3) ? 62 : 15), a.bits};
      case 7:
        return {Builder::apply(dice_.among<Op>({Op::bit_and, Op::bit_or, Op::bit_xor}), a.value,
                               b.value),
                both + 1};
      case 8:
        return {dice_.one_in(2) ? abs(a.value) : -a.value, a.bits};
      case 9:
        return {dice_.one_in(2) ? min(a.value, b.value) : max(a.value, b.value), both};
      case 10:
        return {select(condition(), a.value, b.value), both};
      case 11:
        return {select(a.value < b.value, a.value, a.value - b.value), both + 1};
      case 12:
        return remainder(a);
      case 13:
        return bit_field();
      default:
        return table_entry();
    }
  }

  void add_loop(int depth) {
    const int bits = dice_.among<int>({7, 20, 30, 50});
    const Variable carried = builder_.variable(pick(bits).value);
    const std::size_t outside = pool_.size();
    builder_.repeat(dice_.between(1, 5), [&](Value index) {
      counters_.push_back(index);
      const Value before = carried.get();
      pool_.push_back({index, 3});
      pool_.push_back({before, bits});
      if (dice_.one_in(3)) builder_.exit_if(before < pick(bits).value);
      add_block(dice_.between(1, 6), depth + 1);
      const Value change = fit(pool_.back(), bits - 1).value;
      carried.set((before >> 1) + change);
      if (dice_.one_in(3)) builder_.exit_if(condition());
      counters_.pop_back();
    });
    pool_.resize(outside);
    pool_.push_back({carried.get(), bits});
  }

  void add_block(int statements, int depth) {
    const int cell_bits = scratch_size_ % 2 == 0 ? 14 : 40;
    for (; statements > 0; --statements) {
      if (depth < 3 && dice_.one_in(7)) {
        add_loop(depth);
      } else if (depth > 0 && dice_.one_in(10)) {
        builder_.exit_if(condition());
      } else if (dice_.one_in(7)) {
        const Value index = up_to(scratch_size_ - 1);
        scratch_.set(index, pick(cell_bits).value);
        pool_.push_back({scratch_[up_to(scratch_size_ - 1)], cell_bits});
      } else if (features_ > 0 && dice_.one_in(4)) {
        pool_.push_back(feature());
      } else {
        pool_.push_back(expression());
      }
    }
  }

  Dice dice_;
  Builder builder_;
  Scratch scratch_;
  int scratch_size_ = 0;
  int features_ = 0;
  std::vector<Sized> pool_;
  std::vector<Value> counters_;
};

double random_input(const KernelInput& input, Dice& dice) {
  const auto [low, high] = input.range;
  if (input.type.is_integer()) {
    const CodeRange all = input.type.holder().codes();
    if (dice.one_in(4)) return static_cast<double>(dice.between(all.low, all.high));
    if (!dice.one_in(4)) return std::round(low + (high - low) * dice.fraction());
    return dice.among<double>(
        {low, high, 0, 1, static_cast<double>(all.low), static_cast<double>(all.high)});
  }
  double raw = low + (high - low) * (dice.one_in(4) ? 9 * dice.fraction() - 4 : dice.fraction());
  if (dice.one_in(4)) {
    const double infinity = std::numeric_limits<double>::infinity();
    raw = dice.among<double>({low, high, 0.0, -0.0, std::nextafter(low, -infinity), low - 1e-6,
                              std::nextafter(high, low), std::nan(""), infinity, -infinity, 1e-40,
                              3e9, -3e9, 1e17, -1e17, 3e38, -3e38});
  }
  return input.type.bits == 32 ? static_cast<float>(raw) : raw;
}

Kernel packed_at_random(Kernel kernel, std::uint64_t seed) {
  Dice dice(~seed);
  for (Table& table : kernel.tables) table.packed = dice.one_in(2);
  return kernel;
}

}  // namespace

Kernel random_kernel(std::uint64_t seed) {
  return packed_at_random(Generator(seed).generate(), seed);
}

Kernel random_classifier(std::uint64_t seed) {
  return packed_at_random(Generator(seed).classifier(), seed);
}

Columns random_inputs(const Kernel& kernel, std::uint64_t seed, std::size_t rows) {
  Dice dice(seed);
  Columns columns;
  std::vector<KernelInput> inputs = kernel.inputs;
  const PortType type = kernel.features.type;
  inputs.insert(inputs.end(), kernel.features.entries.size(),
                {{"", type}, {type.is_integer() ? 0.0 : -9.0, 99}});
  for (const KernelInput& input : inputs) {
    std::generate_n(std::back_inserter(columns.emplace_back()), rows,
                    [&] { return random_input(input, dice); });
  }
  return columns;
}

}  // namespace bitbudget::testing
