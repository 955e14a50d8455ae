#include <fmt/core.h>

#include <bitbudget/builder.hpp>
#include <bitbudget/error.hpp>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "kernel/bounds.hpp"
#include "kernel/semantics.hpp"

namespace bitbudget {
namespace {

/// An instruction, and the last one before it that may have changed what it reads.
using Expression =
    std::tuple<Op, std::int32_t, std::int32_t, std::int32_t, std::int64_t, std::int32_t>;

bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor || op == Op::min || op == Op::max;
}

std::int64_t fold(Op op, std::int64_t a, std::int64_t b) {
  const Doubts faults = arithmetic_doubts(op, {a, a}, {b, b}, bound(op, {a, a}, {b, b}, {}));
  if ((faults & doubt::fault) != 0) {
    throw KernelError(fmt::format("the literals {} and {} give {}", a, b, describe_fault(faults)));
  }
  return compute(op, a, b, 0);
}

/// `x op literal`, where that is x or a literal.
std::optional<Value> fold_literal(Op op, Value x, std::int64_t literal) {
  switch (op) {
    case Op::multiply:
    case Op::bit_and:
      if (literal == 0) return Value(0);
      return literal == (op == Op::multiply ? 1 : -1) ? std::optional(x) : std::nullopt;
    case Op::divide:
      return literal == 1 ? std::optional(x) : std::nullopt;
    case Op::add:
    case Op::subtract:
    case Op::shift_left:
    case Op::shift_right:
    case Op::bit_or:
    case Op::bit_xor:
      return literal == 0 ? std::optional(x) : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// `x op x`, where that is x or a literal.
std::optional<Value> fold_twins(Op op, Value x) {
  if (op == Op::subtract || op == Op::bit_xor || op == Op::less) return Value(0);
  if (op == Op::bit_and || op == Op::bit_or || op == Op::min || op == Op::max) return x;
  return std::nullopt;
}

/// What `x op literal` adds to x, if it is a sum and two such cannot overflow.
std::optional<std::int64_t> offset(Op op, std::int64_t literal) {
  constexpr std::int64_t limit = std::int64_t{1} << 61;
  if ((op != Op::add && op != Op::subtract) || literal < -limit || literal > limit) {
    return std::nullopt;
  }
  return op == Op::add ? literal : -literal;
}

Builder& owner(Builder* builder) {
  if (builder == nullptr) throw KernelError("a table, variable or array came from no builder");
  return *builder;
}

}  // namespace

struct Builder::State {
  Kernel kernel;
  std::set<std::string> table_names;
  std::map<Expression, std::int32_t> known;
  std::map<std::int32_t, std::int32_t> last_write;
  std::int32_t last_loop_edge = -1;
  int depth = 0;
};

Builder::Builder() : state_(std::make_unique<State>()) {}
Builder::~Builder() = default;

std::int32_t Builder::append(const Instruction& instruction) {
  const auto id = static_cast<std::int32_t>(state_->kernel.program.size());
  state_->kernel.program.push_back(instruction);
  const Op op = instruction.op;
  if (op == Op::set || op == Op::store) state_->last_write[instruction.a] = id;
  if (op == Op::loop || op == Op::end) state_->last_loop_edge = id;
  return id;
}

Value Builder::reuse(const Instruction& instruction) {
  const auto [op, a, b, c, immediate] = instruction;
  const std::int32_t changed = op == Op::get || op == Op::load
                                   ? std::max(state_->last_write[a], state_->last_loop_edge)
                                   : -1;
  const auto [entry, is_new] = state_->known.try_emplace({op, a, b, c, immediate, changed});
  if (is_new) entry->second = append(instruction);
  return value_of(entry->second);
}

std::int32_t Builder::id_of(Value value) {
  if (value.builder_ == nullptr) return reuse({.immediate = value.literal_}).id_;
  if (value.builder_ != this) throw KernelError("a value belongs to another builder");
  return value.id_;
}

Value Builder::value_of(std::int32_t id) {
  Value value;
  value.builder_ = this;
  value.id_ = id;
  return value;
}

Value Builder::apply(Op op, Value a, Value b, Value c) {
  if (!is_arithmetic(op)) throw KernelError("Builder::apply takes arithmetic operations only");
  const auto is_literal = [](Value value) { return value.builder_ == nullptr; };
  const auto same = [](Value x, Value y) {
    return x.builder_ == y.builder_ && x.id_ == y.id_ && x.literal_ == y.literal_;
  };
  if (op == Op::select) {
    if (is_literal(a)) return a.literal_ != 0 ? b : c;
    if (same(b, c)) return b;
    Builder& builder = *a.builder_;
    return builder.reuse({op, a.id_, builder.id_of(b), builder.id_of(c)});
  }
  if (op == Op::abs) {
    return is_literal(a) ? Value(fold(op, a.literal_, 0)) : a.builder_->reuse({op, a.id_});
  }
  if (is_literal(a) && is_literal(b)) return fold(op, a.literal_, b.literal_);

  // One order for both spellings, with a literal last.
  if (commutes(op) && !is_literal(b) && (is_literal(a) || a.id_ > b.id_)) std::swap(a, b);
  if (const auto folded = is_literal(b) ? fold_literal(op, a, b.literal_) : std::nullopt) {
    return *folded;
  }
  if (const auto folded = same(a, b) ? fold_twins(op, a) : std::nullopt) return *folded;
  if (same(a, 0) && (op == Op::shift_left || op == Op::shift_right)) return 0;
  Builder& builder = is_literal(a) ? *b.builder_ : *a.builder_;
  if (const auto second = is_literal(b) ? offset(op, b.literal_) : std::nullopt) {
    const std::vector<Instruction>& program = builder.state_->kernel.program;
    const Instruction inner = program[a.id_];
    const bool has_literal = inner.b >= 0 && program[inner.b].op == Op::constant;
    if (const auto first =
            has_literal ? offset(inner.op, program[inner.b].immediate) : std::nullopt;
        first == -*second && program[inner.a].op != Op::constant) {
      return builder.value_of(inner.a);
    }
  }
  return builder.reuse({op, builder.id_of(a), builder.id_of(b)});
}

TableRef Builder::table(std::string name, std::string meaning, std::vector<std::int64_t> values,
                        int bits) {
  const std::string stem = name;
  for (int copy = 2; !state_->table_names.insert(name).second; ++copy) {
    name = fmt::format("{}_{}", stem, copy);
  }
  if (bits == 0 && !values.empty()) {
    const auto [low, high] = std::ranges::minmax(values);
    bits = bits_needed({low, high});
  }
  TableRef table;
  table.builder_ = this;
  table.id_ = static_cast<std::int32_t>(state_->kernel.tables.size());
  state_->kernel.tables.push_back({std::move(name), std::move(meaning), std::move(values), bits});
  return table;
}

Value Builder::number(std::string name, std::string meaning, std::int64_t value, int bits) {
  return table(std::move(name), std::move(meaning), {value}, bits)[0];
}

Variable Builder::variable(Value initial) {
  Variable variable;
  variable.builder_ = this;
  variable.id_ = append({Op::variable, id_of(initial)});
  return variable;
}

Scratch Builder::scratch(std::int64_t size) {
  Scratch scratch;
  scratch.builder_ = this;
  scratch.id_ = append({.op = Op::scratch, .immediate = size});
  return scratch;
}

void Builder::repeat(std::int64_t count, const std::function<void(Value index)>& body) {
  if (count < 1) return;
  const std::int32_t loop = append({.op = Op::loop, .immediate = count});
  ++state_->depth;
  body(count == 1 ? Value(0) : value_of(loop));
  --state_->depth;
  append({Op::end});
  std::erase_if(state_->known, [loop](const auto& entry) { return entry.second > loop; });
}

void Builder::exit_if(Value condition) {
  if (state_->depth == 0) throw KernelError("exit_if belongs inside Builder::repeat");
  if (condition.builder_ == nullptr && condition.literal_ == 0) return;
  append({Op::exit_if, id_of(condition)});
}

Value Builder::input(KernelInput port) {
  state_->kernel.inputs.push_back(std::move(port));
  return reuse({.op = Op::input, .immediate = std::ssize(state_->kernel.inputs) - 1});
}

void Builder::output(KernelOutput port, Value value) {
  port.value = id_of(value);
  state_->kernel.outputs.push_back(std::move(port));
}

void Builder::classify(FeatureArray features, std::vector<std::string> labels) {
  state_->kernel.features = std::move(features);
  state_->kernel.labels = std::move(labels);
}

Value Builder::feature(Value index, Value exponent) {
  if (!state_->kernel.is_classifier()) throw KernelError("only a classifier has features");
  if (state_->kernel.features.type.is_integer()) exponent = 0;
  return reuse({Op::feature, id_of(index), id_of(exponent)});
}

void Builder::output(KernelOutput port, const Scratch& values) {
  if (values.builder_ != this) throw KernelError("an array belongs to another builder");
  port.value = values.id_;
  state_->kernel.outputs.push_back(std::move(port));
}

Kernel Builder::finish() && {
  prune(state_->kernel);
  validate(state_->kernel);
  return std::move(state_->kernel);
}

Value TableRef::operator[](Value index) const {
  Builder& builder = owner(builder_);
  return builder.reuse({.op = Op::read, .a = builder.id_of(index), .immediate = id_});
}

Value TableRef::bits(Value position, Value width) const {
  Builder& builder = owner(builder_);
  return builder.reuse({Op::read_bits, builder.id_of(position), builder.id_of(width), -1, id_});
}

Value Variable::get() const { return owner(builder_).reuse({Op::get, id_}); }

void Variable::set(Value value) const {
  Builder& builder = owner(builder_);
  builder.append({Op::set, id_, builder.id_of(value)});
}

Value Scratch::operator[](Value index) const {
  Builder& builder = owner(builder_);
  return builder.reuse({Op::load, id_, builder.id_of(index)});
}

void Scratch::set(Value index, Value value) const {
  Builder& builder = owner(builder_);
  builder.append({Op::store, id_, builder.id_of(index), builder.id_of(value)});
}

Value operator+(Value a, Value b) { return Builder::apply(Op::add, a, b); }
Value operator-(Value a, Value b) { return Builder::apply(Op::subtract, a, b); }
Value operator-(Value a) { return Value(0) - a; }
Value operator*(Value a, Value b) { return Builder::apply(Op::multiply, a, b); }
Value operator/(Value a, Value b) { return Builder::apply(Op::divide, a, b); }
Value operator<<(Value a, Value b) { return Builder::apply(Op::shift_left, a, b); }
Value operator>>(Value a, Value b) { return Builder::apply(Op::shift_right, a, b); }
Value operator&(Value a, Value b) { return Builder::apply(Op::bit_and, a, b); }
Value operator|(Value a, Value b) { return Builder::apply(Op::bit_or, a, b); }
Value operator^(Value a, Value b) { return Builder::apply(Op::bit_xor, a, b); }
Value operator<(Value a, Value b) { return Builder::apply(Op::less, a, b); }
Value operator>(Value a, Value b) { return b < a; }
Value abs(Value a) { return Builder::apply(Op::abs, a); }
Value min(Value a, Value b) { return Builder::apply(Op::min, a, b); }
Value max(Value a, Value b) { return Builder::apply(Op::max, a, b); }
Value clamp(Value a, Value low, Value high) { return min(max(a, low), high); }

Value select(Value condition, Value then, Value otherwise) {
  return Builder::apply(Op::select, condition, then, otherwise);
}

Value scaled(Value a, int exponent) {
  return exponent >= 0 ? a << exponent : a >> std::min(-std::int64_t{exponent}, max_shift);
}

}  // namespace bitbudget
