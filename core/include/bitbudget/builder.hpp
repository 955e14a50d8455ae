#pragma once

#include <bitbudget/kernel.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bitbudget {

class Builder;

/// An exact integer inside a kernel. Core works out its range, so no expression can overflow.
class Value {
 public:
  /// A literal for what is code: a shift, a mask, a bound. A number that depends on the target
  /// belongs in Builder::table or Builder::number, where it is counted.
  Value(std::int64_t literal = 0) : literal_(literal) {}  // NOLINT(google-explicit-constructor)

 private:
  friend class Builder;
  Builder* builder_ = nullptr;  // Null for a literal.
  std::int32_t id_ = -1;
  std::int64_t literal_ = 0;
};

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator-(Value a);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator<<(Value a, Value b);
Value operator>>(Value a, Value b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator<(Value a, Value b);
Value operator>(Value a, Value b);
Value abs(Value a);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value clamp(Value a, Value low, Value high);
Value select(Value condition, Value then, Value otherwise);
/// floor(a * 2^exponent), for an exponent of either sign.
Value scaled(Value a, int exponent);

class TableRef {
 public:
  Value operator[](Value index) const;
  /// `width` entries of a 1-bit table as one unsigned number, lowest bit first.
  [[nodiscard]] Value bits(Value position, Value width) const;

 private:
  friend class Builder;
  Builder* builder_ = nullptr;
  std::int32_t id_ = -1;
};

/// Carries a value through a loop, and out of it.
class Variable {
 public:
  [[nodiscard]] Value get() const;
  void set(Value value) const;

 private:
  friend class Builder;
  Builder* builder_ = nullptr;
  std::int32_t id_ = -1;
};

/// An array on the stack.
class Scratch {
 public:
  Value operator[](Value index) const;
  void set(Value index, Value value) const;

 private:
  friend class Builder;
  Builder* builder_ = nullptr;
  std::int32_t id_ = -1;
};

/// Writes a kernel. It folds constants and identities (x + 0, x * 1, x >> 0) and reuses equal
/// expressions, so callers need no special cases. One thread uses one builder.
class Builder {
 public:
  Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  /// `bits` is the width of an entry; 0 asks for the least that holds them all.
  TableRef table(std::string name, std::string meaning, std::vector<std::int64_t> values,
                 int bits = 0);
  /// One number that depends on the target: a table of one entry.
  Value number(std::string name, std::string meaning, std::int64_t value, int bits = 0);
  Variable variable(Value initial);
  Scratch scratch(std::int64_t size);
  /// Runs `body` with the indices 0 to count - 1. Nothing runs if `count` is below 1.
  void repeat(std::int64_t count, const std::function<void(Value index)>& body);
  /// Leaves the innermost `repeat`.
  void exit_if(Value condition);

  /// Entry `index` of a classifier's features: any value of its C type, if that is an integer. A
  /// float x gives trunc(x * 2^exponent), saturated at 2^30 either way, and NaN gives the low end.
  /// The exponent lies within 100 of zero, and integers ignore it.
  Value feature(Value index, Value exponent = 0);

  /// Core declares the ports; approximators receive and return plain values.
  Value input(KernelInput port);
  void output(KernelOutput port, Value value);
  void classify(FeatureArray features, std::vector<std::string> labels);
  /// An array of integers.
  void output(KernelOutput port, const Scratch& values);
  /// The validated kernel, without the instructions and tables that no output needs.
  [[nodiscard]] Kernel finish() &&;

  /// One pure operation; the operators above are written with it.
  static Value apply(Op op, Value a, Value b = {}, Value c = {});

 private:
  friend class TableRef;
  friend class Variable;
  friend class Scratch;
  struct State;

  std::int32_t id_of(Value value);
  Value value_of(std::int32_t id);
  /// Reuses an equal instruction that is still in scope and still gives the same value.
  Value reuse(const Instruction& instruction);
  std::int32_t append(const Instruction& instruction);

  std::unique_ptr<State> state_;
};

}  // namespace bitbudget
