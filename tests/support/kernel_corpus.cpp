#include "support/kernel_corpus.hpp"

#include <fmt/core.h>

#include <bitbudget/builder.hpp>
#include <cmath>
#include <limits>
#include <random>

#include "support/random_kernel.hpp"

namespace bitbudget::testing {
namespace {

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }

class Maker {
 public:
  explicit Maker(std::uint64_t seed) : random_(seed) {}

  Kernel make(std::uint64_t shape) && {
    switch (shape % 10) {
      case 0:
        direct_table();
        break;
      case 1:
      case 2:
        multilinear_table();
        break;
      case 3:
      case 4:
      case 5:
        even_polynomial();
        break;
      case 6:
      case 7:
        uneven_polynomial();
        break;
      case 8:
        sum_of_ramps();
        break;
      default:
        matrix_products();
    }
    return finish();
  }

  Kernel classifier() && {
    const int features = pick(1, one_in(3) ? 40 : 12);
    const int classes = pick(2, 12);
    const char* const types[] = {"u8", "u8", "i8", "i16", "u32", "f32", "f32"};
    const PortType type = PortType::parse(types[pick(0, 6)]).value_or(PortType{});
    builder_.classify({type, std::vector<Feature>(features, {"x"})},
                      std::vector<std::string>(classes, "class"));
    const TableRef exponents = table(features, 4);
    const int top = type.bits == 8 ? 255 : 1023;
    Layer layer{features,
                [&](Value i) { return clamp(builder_.feature(i, exponents[i]), -top, top); }};
    if (!one_in(3)) layer = hidden_layer(layer, pick(2, 12), false);
    for (int depth = one_in(4) ? 2 : 1; depth > 0; --depth) {
      layer = hidden_layer(layer, pick(2, 20), !one_in(4));
    }
    decide(one_in(2) ? class_sums(layer, classes) : hidden_layer(layer, classes, false));
    return finish();
  }

 private:
  struct Layer {
    int size = 0;
    std::function<Value(Value index)> at;
  };

  /// Weighted sums, or weighted squared distances from means.
  Layer hidden_layer(const Layer& below, int units, bool distances) {
    const Scratch results = builder_.scratch(units);
    const int entries = units * below.size;
    const TableRef weights = table(entries, pick(2, 8));
    const TableRef scales = table(entries, pick(2, 5));
    const TableRef offsets = table(units, pick(4, 12));
    const bool scaled = one_in(2);
    const int step = pick(0, 4);
    builder_.repeat(units, [&](Value unit) {
      const Variable sum = builder_.variable(offsets[unit] << step);
      builder_.repeat(below.size, [&](Value i) {
        const Value at = unit * below.size + i;
        const Value gap = below.at(i) - (weights[at] << step);
        sum.set(sum.get() +
                (distances ? gap * gap * (scaled ? scales[at] : 1) : below.at(i) * weights[at]));
      });
      results.set(unit, clamp(sum.get() >> pick(2, 9), -1023, 1023));
    });
    return {units, [results](Value i) { return results[i]; }};
  }

  /// Each unit adds to the class that owns it.
  Layer class_sums(const Layer& units, int classes) {
    std::vector<std::int64_t> owners(units.size);
    for (std::int64_t& owner : owners) owner = pick(0, classes - 1);
    const TableRef owner = builder_.table("owners", "The class of each unit.", owners);
    const Scratch sums = builder_.scratch(classes);
    builder_.repeat(units.size, [&](Value unit) {
      const Value gain = Value(1 << 20) >> min(abs(units.at(unit)) >> 4, 24);
      sums.set(owner[unit], sums[owner[unit]] + gain);
    });
    return {classes, [sums](Value i) { return sums[i]; }};
  }

  void decide(const Layer& scores) {
    const Variable best = builder_.variable(scores.at(0));
    const Variable label = builder_.variable(0);
    const Variable total = builder_.variable(1);
    builder_.repeat(scores.size, [&](Value i) {
      label.set(select(best.get() < scores.at(i), i, label.get()));
      best.set(max(best.get(), scores.at(i)));
      total.set(total.get() + abs(scores.at(i)));
    });
    builder_.output({{"label", {PortType::Kind::signed_integer, 16}}}, label.get());
    if (one_in(2)) return;
    const Scratch shares = builder_.scratch(scores.size);
    builder_.repeat(scores.size, [&](Value i) {
      shares.set(i, min((abs(scores.at(i)) << 15) / total.get(), 1 << 15));
    });
    builder_.output({{"probabilities", {PortType::Kind::unsigned_integer, 16}, 0x1p-15}}, shares);
  }

  Kernel finish() {
    Kernel kernel = std::move(builder_).finish();
    const int packing = pick(0, 5);
    for (Table& table : kernel.tables) {
      table.packed = table.values.size() > 1 && table.bits % 8 != 0 && pick(3, 4) <= packing;
    }
    return kernel;
  }

  int pick(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool one_in(int n) { return pick(1, n) == 1; }

  PortType float_type() { return {PortType::Kind::floating, ports_ == 0 ? 64 : 32}; }
  [[nodiscard]] bool has_floats() const { return ports_ < 5; }

  /// A code of so many bits.
  Value input(int bits) {
    KernelInput port;
    port.name = fmt::format("x{}", inputs_++);
    port.wraps = one_in(5);
    if (has_floats()) {
      port.type = float_type();
      port.range.low = one_in(2) ? 0 : -0.37 * pick(1, 9);
      port.range.high = 0.71 * pick(1, 9);
      port.code_bits = bits;
      return builder_.input(port);
    }
    const bool is_signed = one_in(2);
    port.type = {is_signed ? PortType::Kind::signed_integer : PortType::Kind::unsigned_integer,
                 bits};
    const std::int64_t low = port.type.codes().low + (port.wraps || one_in(2) ? 0 : pick(0, 3));
    const std::int64_t high = port.type.codes().high - (one_in(2) ? 0 : pick(0, 3));
    port.range = {static_cast<double>(low), static_cast<double>(high)};
    const Value raw = builder_.input(port);
    return port.wraps ? raw & (power(bits) - 1) : clamp(raw, low, high) - low;
  }

  void output(Value value) {
    KernelOutput port;
    port.name = fmt::format("y{}", outputs_++);
    if (has_floats()) {
      port.type = float_type();
      port.fraction_bits = precision_ + pick(-3, 8);
      return builder_.output(port, value);
    }
    const int guard = pick(0, 3);
    port.type = {PortType::Kind::signed_integer, precision_ > 16 ? 32 : precision_ > 8 ? 16 : 8};
    builder_.output(port, clamp((value + power(guard) / 2) >> guard, port.type.codes().low,
                                port.type.codes().high));
  }

  TableRef table(std::int64_t entries, int bits) {
    const std::int64_t low = one_in(3) ? 0 : -power(bits - 1);
    std::vector<std::int64_t> values(entries);
    for (std::int64_t& value : values)
      value = low + static_cast<std::int64_t>(random_() % power(bits));
    return builder_.table(fmt::format("t{}", tables_++), "Random numbers.", values);
  }

  /// The cell of an axis with so many, and the place within it.
  std::pair<Value, Value> locate(Value x, int bits, int cells) {
    const Value position = x * cells;
    return {position >> bits, position & (power(bits) - 1)};
  }

  void direct_table() {
    const int axes = one_in(2) ? 1 : pick(2, 4);
    Value index = 0;
    int entries = 1;
    for (int axis = 0; axis < axes; ++axis) {
      const int cells = pick(2, axes == 1 ? 300 : 7);
      index = index * cells + locate(input(code_bits_), code_bits_, cells).first;
      entries *= cells;
    }
    for (int o = one_in(4) ? 2 : 1; o > 0; --o) output(table(entries, precision_)[index]);
  }

  void multilinear_table() {
    std::vector<Value> fractions;
    Value index = 0;
    int entries = 1;
    const int axes = one_in(3) ? 1 : one_in(2) ? 2 : pick(3, 4);
    const int dropped = pick(0, code_bits_ / 3);
    std::vector<int> offsets{0};
    for (int axis = 0; axis < axes; ++axis) {
      const int cells = one_in(2) ? 4 : pick(2, axes == 1 ? 60 : 6);
      const auto [cell, fraction] = locate(input(code_bits_), code_bits_, cells);
      index = index + cell * entries;
      fractions.push_back(fraction >> dropped);
      for (std::size_t c = 0, half = offsets.size(); c < half; ++c)
        offsets.push_back(offsets[c] + entries);
      entries *= cells + 1;
    }
    for (int o = one_in(4) ? pick(2, 3) : 1; o > 0; --o) {
      const TableRef values = table(entries, precision_);
      const std::function<Value(int, std::size_t)> blend = [&](int axis, std::size_t corner) {
        if (axis < 0) return values[index + offsets[corner]];
        const Value low = blend(axis - 1, corner);
        const Value rise = blend(axis - 1, corner + power(axis)) - low;
        return low + (rise * fractions[axis] >> (code_bits_ - dropped));
      };
      output(blend(axes - 1, 0) + (one_in(2) ? table(1, precision_)[0] : 0));
    }
  }

  Value horner(Value segment, int segments, Value t, int bits) {
    const int degree = pick(1, segments == 1 ? 7 : 3);
    Value sum = 0;
    for (int d = degree; d >= 0; --d) {
      const Value carried = sum * t >> (bits + pick(-1, 1));
      const Value coefficient = table(segments, std::max(3, precision_ - d * pick(1, 3)))[segment];
      sum = carried + (coefficient << (one_in(3) ? pick(1, 3) : 0));
    }
    return sum;
  }

  void even_polynomial() {
    Value x = input(code_bits_);
    const Value half = power(code_bits_ - 1);
    const Value lower_half = x < half;
    const bool folded = one_in(3);
    if (folded) x = min(abs(x - half), half - 1);
    const int segments = one_in(3) ? 1 : one_in(2) ? 1 << pick(1, 5) : pick(2, 40);
    const auto [segment, t] = locate(x, code_bits_, segments);
    const Value y = horner(segment, segments, one_in(2) ? t - half : t, code_bits_);
    output(folded && one_in(2) ? select(lower_half, -y, y) : y);
  }

  void uneven_polynomial() {
    const Value x = input(code_bits_);
    const int steps = pick(2, 5);
    const int segments = 1 << steps;
    std::vector<std::int64_t> starts(segments);
    for (int s = 1; s < segments; ++s)
      starts[s] = starts[s - 1] + pick(1, 1 << (code_bits_ - steps));
    const TableRef knots = builder_.table("knots", "Where each segment starts.", starts);
    const Variable found = builder_.variable(0);
    if (one_in(2)) {
      builder_.repeat(segments - 1, [&](Value s) {
        builder_.exit_if(x < knots[s + 1]);
        found.set(s + 1);
      });
    } else {
      builder_.repeat(steps, [&](Value step) {
        const Value probe = found.get() + (Value(segments / 2) >> step);
        found.set(select(x < knots[probe], found.get(), probe));
      });
    }
    const Value segment = found.get();
    Value t = x - knots[segment];
    if (one_in(3)) t = clamp(t << (table(segments, 2)[segment] & 3), 0, power(code_bits_));
    Value y = horner(segment, segments, t, code_bits_);
    if (one_in(5)) y = y / (abs(table(segments, 6)[segment]) + 1);
    if (one_in(5)) {
      std::vector<std::int64_t> bits(7 * segments);
      for (std::int64_t& bit : bits) bit = pick(0, 1);
      y = y + builder_.table("fields", "Random bits.", bits, 1).bits(segment * 7, segment & 7);
    }
    output(y);
  }

  void sum_of_ramps() {
    const Value x = input(code_bits_);
    const int units = pick(2, 24);
    const TableRef slopes = table(units, pick(4, 14));
    const TableRef thresholds = table(units, pick(6, 16));
    const TableRef weights = table(units, precision_);
    const Variable sum = builder_.variable(table(1, precision_)[0]);
    const int shift = pick(0, 1) * 12;
    builder_.repeat(units, [&](Value unit) {
      const Value z = (slopes[unit] * x >> (code_bits_ - 4)) + (thresholds[unit] << 2);
      sum.set(sum.get() + (weights[unit] * clamp(z, 0, 4096) >> shift));
    });
    output((sum.get() >> (12 - shift)) +
           (one_in(2) ? table(1, precision_)[0] * x >> code_bits_ : 0));
  }

  void matrix_products() {
    int columns = pick(1, 4);
    Scratch vector = builder_.scratch(columns);
    for (int i = 0; i < columns; ++i) vector.set(i, input(code_bits_));
    for (int layer = pick(1, 2); layer > 0; --layer) {
      const int rows = pick(2, one_in(2) ? 8 : 24);
      const Scratch next = builder_.scratch(rows);
      const TableRef weights = table(rows * columns, precision_);
      const TableRef biases = table(rows, precision_);
      builder_.repeat(rows, [&](Value row) {
        const Variable sum = builder_.variable(biases[row]);
        builder_.repeat(columns, [&](Value column) {
          sum.set(sum.get() + weights[row * columns + column] * vector[column]);
        });
        next.set(row, clamp(sum.get() >> precision_, 0, power(code_bits_) - 1));
      });
      vector = next;
      columns = rows;
    }
    for (int o = pick(1, 2); o > 0; --o) output(vector[o - 1]);
  }

  std::mt19937_64 random_;
  Builder builder_;
  int ports_ = pick(0, 11);
  int precision_ = one_in(3) ? pick(17, 27) : pick(6, 16);
  int code_bits_ = has_floats() || one_in(5) ? pick(10, 28) : pick(8, 16);
  int inputs_ = 0, outputs_ = 0, tables_ = 0;
};

std::vector<double> telling_values(const KernelInput& input) {
  const auto [low, high] = input.range;
  if (input.type.is_integer()) {
    const CodeRange all = input.type.holder().codes();
    return {low, high, static_cast<double>(all.low), static_cast<double>(all.high)};
  }
  using Limits = std::numeric_limits<double>;
  return {low,
          high,
          std::nextafter(high, low),
          -0.0,
          -1e-9,
          1e9,
          -1e15,
          -1e30,
          Limits::denorm_min(),
          Limits::quiet_NaN(),
          Limits::infinity(),
          -Limits::infinity()};
}

}  // namespace

Kernel realistic_kernel(std::uint64_t seed) { return Maker(seed).make(seed); }

Kernel realistic_classifier(std::uint64_t seed) { return Maker(seed).classifier(); }

Trial trial_of(const std::string& name, Kernel kernel, int rows) {
  std::mt19937_64 random(1);
  Columns inputs = kernel.is_classifier() ? random_inputs(kernel, 1, rows) : Columns{};
  for (const KernelInput& input : kernel.inputs) {
    std::vector<double>& column = inputs.emplace_back(telling_values(input));
    while (std::ssize(column) < rows) {
      const double share = std::ldexp(static_cast<double>(random()), -64);
      const double raw = input.range.low + share * input.range.width();
      column.push_back(input.type.is_integer() ? std::round(raw) : raw);
    }
  }
  return {{.name = name, .approximator = "test", .proven = prove(std::move(kernel))}, inputs};
}

}  // namespace bitbudget::testing
