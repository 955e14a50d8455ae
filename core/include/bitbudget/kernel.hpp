#pragma once

#include <bitbudget/port.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace bitbudget {

/// Operations on exact integers. `a`, `b` and `c` are the values of earlier instructions.
enum class Op : std::uint8_t {
  constant,     ///< immediate
  input,        ///< The code of input number `immediate`; see KernelInput.
  read,         ///< Entry a of table number `immediate`.
  read_bits,    ///< b (0 to 24) entries from entry a of a 1-bit unsigned table, lowest first.
  feature,      ///< Entry a of the features, if a float times 2^b; see Builder::feature.
  add,          ///< a + b
  subtract,     ///< a - b
  multiply,     ///< a * b, widened to 64 bits where the ranges need it.
  divide,       ///< a / b, toward zero; b is positive.
  shift_left,   ///< a * 2^b
  shift_right,  ///< floor(a / 2^b)
  bit_and,      ///< In two's complement, as the next two.
  bit_or,
  bit_xor,
  abs,
  min,
  max,
  less,      ///< 1 if a < b, else 0.
  select,    ///< b if a is not 0, else c.
  variable,  ///< Declares a variable that starts as a. It has no value of its own.
  get,       ///< What variable a holds now.
  set,       ///< Variable a becomes b.
  scratch,   ///< Declares an array of `immediate` zeros, outside all loops.
  load,      ///< Entry b of scratch array a.
  store,     ///< Entry b of scratch array a becomes c.
  loop,      ///< Runs up to its `end` `immediate` times (once at least). Its value counts from 0.
  exit_if,   ///< Leaves the innermost loop if a is not 0.
  end        ///< Values made inside a loop are out of scope from here on.
};

struct Instruction {
  Op op = Op::constant;
  std::int32_t a = -1;
  std::int32_t b = -1;
  std::int32_t c = -1;
  std::int64_t immediate = 0;
  bool operator==(const Instruction&) const = default;
};

/// Numbers that depend on the target. A table of one entry is printed as a literal.
struct Table {
  std::string name;
  std::string meaning;  ///< For the comment above it in the C.
  std::vector<std::int64_t> values;
  int bits = 0;         ///< 1 to 62, per entry: two's complement if any is negative, else unsigned.
  bool packed = false;  ///< In the shared bit stream, rather than in the next `stdint.h` type.

  [[nodiscard]] bool is_signed() const;
  bool operator==(const Table&) const = default;
};

/// An integer input reaches the program as it is: any value of its C type, even outside `range`.
/// A float x becomes the code trunc((x - range.low) * (2^code_bits / range.width())), worked out in
/// its own type, then clamped to [0, 2^code_bits - 1] or wrapped into it. NaN becomes 0, and so
/// does a value too large to wrap.
struct KernelInput : Port {
  Interval range;  ///< In raw values.
  bool wraps = false;
  int code_bits = 0;  ///< 1 to 60, for floats.
  bool operator==(const KernelInput&) const = default;
};

/// An integer output is the value as it is, which stays within the port's type.
/// A float is the value converted to its type, times 2^-fraction_bits.
/// If `value` is a scratch array, the output is an array of integers: what that holds in the end.
struct KernelOutput : Port {
  std::int32_t value = -1;
  int fraction_bits = 0;
  bool operator==(const KernelOutput&) const = default;
};

struct Feature {
  std::string name;
  std::vector<std::string> categories;  ///< If it is a word: the code of each is its position.
  bool operator==(const Feature&) const = default;
};

/// The one argument of a classifier.
struct FeatureArray {
  PortType type;  ///< An integer type or `f32`.
  std::vector<Feature> entries;
  bool operator==(const FeatureArray&) const = default;
};

/// Integer tables and a small integer program over them: the one definition of what a design
/// computes. Measurement, sizes, the C and the saved design all derive from it.
struct Kernel {
  std::vector<KernelInput> inputs;
  std::vector<KernelOutput> outputs;
  std::vector<Table> tables;
  std::vector<Instruction> program;
  /// In place of `inputs`, for a classifier. Its first output is a position in `labels`.
  FeatureArray features;
  std::vector<std::string> labels;

  [[nodiscard]] bool is_classifier() const { return !features.entries.empty(); }
  bool operator==(const Kernel&) const = default;
};

/// How many of `a`, `b` and `c` the operation uses.
int operand_count(Op op);

/// The entries of an output that is an array; 0 for a single value.
std::int64_t array_size(const Kernel& kernel, const KernelOutput& output);

/// The least width that holds every value: two's complement if any is negative, else unsigned.
int bits_needed(CodeRange values);

/// Throws KernelError unless operands, scopes, widths and sizes are well formed and within limits.
void validate(const Kernel& kernel);

/// How many instructions one call runs at most, with its loops unrolled.
double operation_count(const Kernel& kernel);

}  // namespace bitbudget
