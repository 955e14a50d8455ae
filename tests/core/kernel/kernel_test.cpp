#include <doctest/doctest.h>

#include <algorithm>
#include <bitbudget/builder.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/ranges.hpp>
#include <cmath>
#include <limits>
#include <set>

#include "support/random_kernel.hpp"

namespace bitbudget {
namespace {

using Formula = std::function<Value(Builder&, Value)>;

PortType type(const char* name) { return PortType::parse(name).value_or(PortType{}); }

KernelInput integer_input(const char* name) {
  const CodeRange codes = type(name).codes();
  return {{"x", type(name)}, {static_cast<double>(codes.low), static_cast<double>(codes.high)}};
}

Kernel kernel_of(const KernelInput& input, const Formula& formula, const char* output = "f64") {
  Builder builder;
  builder.output({{"y", type(output)}}, formula(builder, builder.input(input)));
  return std::move(builder).finish();
}

ProvenKernel proven(const char* input, const Formula& formula, const char* output = "f64") {
  return prove(kernel_of(integer_input(input), formula, output));
}

CodeRange output_range(const ProvenKernel& proof) {
  return proof.ranges[proof.kernel.outputs[0].value];
}

std::ptrdiff_t count(const Kernel& kernel, Op op) {
  return std::ranges::count(kernel.program, op, &Instruction::op);
}

/// The operations as kernel.hpp words them, on one row, with every hazard checked.
class Reference {
 public:
  Reference(const ProvenKernel& proof, const Columns& inputs, std::size_t row)
      : proof_(proof), values_(proof.ranges.size()), arrays_(proof.ranges.size()) {
    for (const auto& column : inputs) raw_.push_back(column[row]);
    for (std::size_t id = 0; id < values_.size();) id = step(id);
  }

  [[nodiscard]] std::vector<double> results() const {
    std::vector<double> results;
    for (const KernelOutput& port : proof_.kernel.outputs) {
      if (arrays_[port.value].empty()) results.push_back(output(port, values_[port.value]));
      for (const std::int64_t entry : arrays_[port.value]) results.push_back(output(port, entry));
    }
    return results;
  }

 private:
  static double output(const KernelOutput& port, std::int64_t value) {
    if (port.type.is_integer() && !port.type.codes().contains(value)) FAIL("outside the port");
    if (port.type == type("f32")) return std::ldexp(static_cast<float>(value), -port.fraction_bits);
    return std::ldexp(static_cast<double>(value), -port.fraction_bits);
  }

  [[nodiscard]] std::int64_t feature(double raw, int exponent) const {
    if (proof_.kernel.features.type.is_integer()) return static_cast<std::int64_t>(raw);
    if (std::isnan(raw)) return -(1 << 30);
    return static_cast<std::int64_t>(std::clamp(std::ldexp(raw, exponent), -0x1p30, 0x1p30));
  }

  __extension__ using Wide = __int128;

  std::int64_t checked(std::size_t id, Wide value) {
    if (value < proof_.ranges[id].low || value > proof_.ranges[id].high) {
      FAIL("instruction ", id, " leaves its range");
    }
    return static_cast<std::int64_t>(value);
  }

  std::size_t leave_loop() {
    std::size_t id = loops_.back();
    loops_.pop_back();
    for (int depth = 1; depth > 0;) {
      const Op op = proof_.kernel.program[++id].op;
      depth += op == Op::loop ? 1 : op == Op::end ? -1 : 0;
    }
    return id + 1;
  }

  std::size_t step(std::size_t id) {
    const Instruction& instruction = proof_.kernel.program[id];
    const auto [op, a, b, c, immediate] = instruction;
    if (op == Op::loop) loops_.push_back(id);
    if (op == Op::exit_if) return values_[a] != 0 ? leave_loop() : id + 1;
    if (op == Op::end) {
      const std::size_t loop = loops_.back();
      if (values_[loop] + 1 == proof_.kernel.program[loop].immediate) return leave_loop();
      values_[loop] = checked(loop, values_[loop] + 1);
      return loop + 1;
    }
    if (op == Op::scratch) arrays_[id].resize(immediate);
    if (op == Op::set) {
      values_[a] = checked(a, values_[b]);
    } else if (op == Op::store) {
      arrays_[a].at(values_[b]) = checked(a, values_[c]);
    } else {
      values_[id] = checked(id, evaluate(instruction));
    }
    return id + 1;
  }

  [[nodiscard]] Wide evaluate(const Instruction& instruction) const {
    const Wide a = instruction.a < 0 ? 0 : values_[instruction.a];
    const Wide b = instruction.b < 0 ? 0 : values_[instruction.b];
    const auto entry = [&](Wide index) {
      return proof_.kernel.tables[instruction.immediate].values.at(index);
    };
    Wide field = 0;
    // clang-format off
    switch (instruction.op) {
      case Op::constant: return instruction.immediate;
      case Op::input:
        return input_code(proof_.kernel.inputs[instruction.immediate], raw_[instruction.immediate]);
      case Op::feature: return feature(raw_.at(a), static_cast<int>(b));
      case Op::read: return entry(a);
      case Op::read_bits:
        for (int bit = 0; bit < b; ++bit) field += entry(a + bit) << bit;
        return field;
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return a * b;
      case Op::divide: return a / b;
      case Op::shift_left: return a * (Wide{1} << b);
      case Op::shift_right: return a >> b;
      case Op::bit_and: return a & b;
      case Op::bit_or: return a | b;
      case Op::bit_xor: return a ^ b;
      case Op::abs: return std::max(a, -a);
      case Op::min: return std::min(a, b);
      case Op::max: return std::max(a, b);
      case Op::less: return a < b ? 1 : 0;
      case Op::select: return a != 0 ? b : values_[instruction.c];
      case Op::load: return arrays_[instruction.a].at(b);
      default: return a;
    }
    // clang-format on
  }

  const ProvenKernel& proof_;
  std::vector<double> raw_;
  std::vector<std::int64_t> values_;
  std::vector<std::vector<std::int64_t>> arrays_;
  std::vector<std::size_t> loops_;
};

TEST_CASE("random kernels equal the reference and stay in their proven ranges") {
  std::set<Op> seen;
  for (std::uint64_t seed = 0; seed < 250; ++seed) {
    CAPTURE(seed);
    const Kernel kernel =
        seed < 200 ? testing::random_kernel(seed) : testing::random_classifier(seed);
    const ProvenKernel proof = prove(kernel);
    validate(proof.kernel);
    for (const Instruction& instruction : proof.kernel.program) seen.insert(instruction.op);
    const Columns inputs = testing::random_inputs(kernel, seed, 300);
    Columns expected;
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      const std::vector<double> results = Reference(proof, inputs, row).results();
      expected.resize(results.size());
      for (std::size_t i = 0; i < results.size(); ++i) expected[i].push_back(results[i]);
    }
    REQUIRE(run(proof.kernel, inputs) == expected);
    REQUIRE(run(kernel, inputs) == expected);
  }
  CHECK(seen.size() == static_cast<std::size_t>(Op::end) + 1);
}

TEST_CASE("floats are clamped or wrapped into codes") {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const char* name : {"f32", "f64"}) {
    const auto codes = [name](bool wraps, std::vector<double> raw) {
      const KernelInput input{{"x", type(name)}, {-1, 3}, wraps, 4};
      return run(kernel_of(input, [](Builder&, Value x) { return x; }), {std::move(raw)})[0];
    };
    const std::vector<double> raw{-1, 0.3, 3, 4, -1.1, std::nan(""), infinity, -infinity, 1e30};
    CHECK(codes(false, raw) == std::vector<double>{0, 5, 15, 15, 0, 0, 15, 0, 15});
    CHECK(codes(true, raw) == std::vector<double>{0, 5, 0, 4, 15, 0, 0, 0, 0});
  }
}

TEST_CASE("division rounds toward zero and shifts round down") {
  const Kernel kernel =
      kernel_of(integer_input("i8"), [](Builder&, Value x) { return x / 4 * 100 + (x >> 2); });
  CHECK(run(kernel, {{7, -7, -8}})[0] == std::vector<double>{101, -102, -202});
}

TEST_CASE("the builder folds, reuses and drops") {
  const Kernel kernel = kernel_of(integer_input("u8"), [](Builder& builder, Value x) {
    builder.table("unread", "", {});
    const Value same = ((x + 0) * 1 >> 0) + (x - x) * builder.number("unneeded", "", 3);
    return (same + (Value(2) << 3)) * (16 + x);
  });
  CHECK(kernel.tables.empty());
  CHECK(kernel.program == std::vector<Instruction>{{Op::input},
                                                   {.op = Op::constant, .immediate = 16},
                                                   {Op::add, 0, 1},
                                                   {Op::multiply, 2, 2}});
  CHECK_THROWS_AS(Value(1) / 0, KernelError);
  CHECK_THROWS_AS(Value(4) << 62, KernelError);
}

TEST_CASE("the builder reuses no value that a write or a loop has outdated") {
  const Kernel kernel = kernel_of(integer_input("u8"), [](Builder& builder, Value x) {
    const Variable sum = builder.variable(x);
    const Value first = sum.get();
    builder.repeat(3, [&](Value) {
      sum.set(sum.get() + x * 2);
      sum.set(sum.get() + 1);
    });
    return sum.get() + first + x * 2;
  });
  CHECK(run(kernel, {{10}})[0][0] == 73 + 10 + 20);
}

TEST_CASE("tables get their own names and the least width") {
  const Kernel kernel = kernel_of(integer_input("u8"), [](Builder& builder, Value x) {
    const Value first = builder.number("k", "", -128);
    return x * first + builder.number("k", "", 128);
  });
  CHECK(kernel.tables == std::vector<Table>{{"k", "", {-128}, 8}, {"k_2", "", {128}, 8}});
  CHECK(bits_needed({0, 0}) == 1);
  CHECK(bits_needed({-1, 128}) == 9);
}

TEST_CASE("malformed kernels are refused") {
  const auto refused = [](const Formula& formula) {
    CHECK_THROWS_AS(kernel_of(integer_input("u8"), formula), KernelError);
  };
  refused([](Builder& builder, Value x) { return builder.table("narrow", "", {0, 4}, 2)[x]; });
  refused([](Builder& builder, Value x) { return builder.table("wide", "", {0, 2}).bits(x, 1); });
  refused([](Builder& builder, Value x) {
    builder.repeat(2, [&](Value index) { x = x + index; });
    return x;
  });
  refused([](Builder& builder, Value x) {
    builder.exit_if(x);
    return x;
  });
}

TEST_CASE("each kind of fault is found, even on a single code") {
  const auto refused = [](const char* message, const Formula& formula, const char* output = "f64") {
    CHECK_THROWS_WITH_AS(proven("u32", formula, output), doctest::Contains(message), KernelError);
  };
  refused("divisor", [](Builder&, Value x) { return 5 / abs(x - 123456789); });
  refused("64 bits", [](Builder&, Value x) { return x * x; });
  refused("shift", [](Builder&, Value x) { return 1 >> (x & 63); });
  refused("index", [](Builder& b, Value x) { return b.table("t", "", {1, 2, 3})[x & 3]; });
  refused("index", [](Builder& b, Value x) { return b.table("t", "", {1, 0}).bits(x & 1, 2); });
  refused("index", [](Builder& b, Value x) { return b.scratch(2)[(x & 1) - 1]; });
  const Formula one_too_many = [](Builder&, Value x) { return min(x, 4096); };
  refused("output", one_too_many, "u12");
  // A u12 arrives in a uint16_t.
  const Formula identity = [](Builder&, Value x) { return x; };
  CHECK_THROWS_AS(proven("u12", identity, "u12"), KernelError);
}

TEST_CASE("common idioms get exact ranges") {
  const auto range = [](const Formula& formula) { return output_range(proven("i32", formula)); };
  CHECK(range([](Builder&, Value x) { return (x >> 20) * (x >> 20); }) == CodeRange{0, 1 << 22});
  CHECK(range([](Builder&, Value x) { return x & 1000; }) == CodeRange{0, 1000});
  CHECK(range([](Builder&, Value x) { return x - ((x >> 7) << 7); }) == CodeRange{0, 127});
  CHECK(range([](Builder&, Value x) { return x - x / 10 * 10; }) == CodeRange{-9, 9});
  CHECK(range([](Builder&, Value x) {
          const Value inside = clamp(x, 0, 1024);
          return inside - (min(inside >> 7, 7) << 7);
        }) == CodeRange{0, 128});
}

TEST_CASE("only idle clamps are dropped") {
  // x (65535 - x) peaks at 32767 * 32768, which plain intervals cannot see.
  const auto clamps = [](std::int64_t limit) {
    const Formula parabola = [=](Builder&, Value x) { return min(abs(x * (65535 - x)), limit); };
    const Kernel kernel = proven("u16", parabola).kernel;
    return count(kernel, Op::min) + count(kernel, Op::abs);
  };
  CHECK(clamps(32767 * 32768) == 0);
  CHECK(clamps(32767 * 32768 - 1) == 1);
}

TEST_CASE("the offset into an uneven segment of a 40-bit input is proven small") {
  std::vector<std::int64_t> knots;
  for (std::int64_t i = 0; i <= 16; ++i) knots.push_back(i * i * 4294967291);
  knots.back() = std::int64_t{1} << 40;
  const Formula square = [&](Builder& builder, Value x) {
    const TableRef knot = builder.table("knot", "", knots);
    const Variable segment = builder.variable(0);
    builder.repeat(15, [&](Value i) {
      builder.exit_if(x < knot[i + 1]);
      segment.set(i + 1);
    });
    const Value offset = (x - knot[segment.get()]) >> 7;
    return offset * offset >> 30;
  };
  const ProvenKernel proof = prove(kernel_of({{"x", type("f64")}, {0, 1}, false, 40}, square));
  CHECK(bits_needed(output_range(proof)) <= 31);
}

}  // namespace
}  // namespace bitbudget
