#include "kernel/interval_run.hpp"

#include <bitbudget/error.hpp>

#include "kernel/limits.hpp"

namespace bitbudget {
namespace {

constexpr std::int64_t group = 16;
constexpr std::int64_t followed_cells = 64;
constexpr CodeRange anything{nothing.high, nothing.low};

}  // namespace

CodeRange TableExtents::entry(std::size_t level, std::int64_t index) const {
  if (level > 0) return summaries_[level - 1][index];
  return {(*values_)[index], (*values_)[index]};
}

void TableExtents::summarize(std::size_t level) {
  const std::int64_t size = level == 0 ? std::ssize(*values_) : std::ssize(summaries_[level - 1]);
  std::vector<CodeRange> summary(size / group, nothing);
  for (std::int64_t i = 0; i < size / group * group; ++i) {
    summary[i / group] = join(summary[i / group], entry(level, i));
  }
  summaries_.push_back(std::move(summary));
}

CodeRange TableExtents::over(CodeRange indices) {
  CodeRange extent = nothing;
  std::int64_t begin = indices.low;
  std::int64_t end = indices.high + 1;
  for (std::size_t level = 0;; ++level, begin /= group, end /= group) {
    while (begin < end && begin % group != 0) extent = join(extent, entry(level, begin++));
    while (begin < end && end % group != 0) extent = join(extent, entry(level, --end));
    if (begin == end) return extent;
    if (level == summaries_.size()) summarize(level);
  }
}

IntervalRun::IntervalRun(const Kernel& kernel)
    : kernel_(kernel),
      loop_ends_(loop_ends(kernel)),
      bit_fields_(bit_fields(kernel)),
      array_of_(kernel.program.size()),
      now_(kernel.program.size()),
      versions_(kernel.program.size()) {
  for (const Table& table : kernel.tables) extents_.emplace_back(table.values);
  for (std::int32_t id = 0; id < std::ssize(kernel.program); ++id) {
    if (kernel.program[id].op == Op::variable) variables_.push_back(id);
    if (kernel.program[id].op == Op::scratch) {
      array_of_[id] = arrays_.size();
      arrays_.emplace_back();
    }
  }
}

Findings IntervalRun::over(const Box& box) {
  box_ = box;
  findings_ = Findings(now_.size());
  Loop none;
  run_block(0, static_cast<std::int32_t>(now_.size()), none);
  for (const KernelOutput& output : kernel_.outputs) {
    findings_.doubts[output.value] |= output_doubts(output, result(output.value));
  }
  return std::move(findings_);
}

CodeRange IntervalRun::result(std::int32_t id) const {
  if (kernel_.program[id].op != Op::scratch) return now_[id];
  const Array& array = arrays_[array_of_[id]];
  CodeRange range = array.anywhere;
  for (const CodeRange& cell : array.cells) range = join(range, cell);
  return range;
}

void IntervalRun::charge(std::int64_t steps) {
  work_ += steps;
  if (work_ > 4 * limits::operations) throw KernelError("the kernel is too large to prove");
}

bool IntervalRun::run_block(std::int32_t begin, std::int32_t end, Loop& loop) {
  for (std::int32_t id = begin; id < end; ++id) {
    ++work_;
    const Instruction& instruction = kernel_.program[id];
    if (instruction.op == Op::loop) {
      run_loop(id);
      id = loop_ends_[id];
    } else if (instruction.op == Op::exit_if) {
      if (!may_stay(instruction.a, loop)) return false;
    } else {
      step(id);
    }
  }
  return true;
}

void IntervalRun::run_loop(std::int32_t id) {
  Loop loop{id};
  bool runs_out = true;
  for (std::int64_t index = 0; runs_out && index < kernel_.program[id].immediate; ++index) {
    charge(1);
    now_[id] = {index, index};
    findings_.note(id, now_[id], 0);
    runs_out = run_block(id + 1, loop_ends_[id], loop);
  }
  if (loop.at_exits.empty()) return;
  if (runs_out) join_exit(loop, {});
  --loops_partly_left_;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    now_[variables_[i]] = loop.at_exits[i];
    ++versions_[variables_[i]];
  }
  // What held for those who stayed does not hold for those who left.
  for (; !loop.unrefined.empty(); loop.unrefined.pop_back()) {
    now_[loop.unrefined.back().first] = loop.unrefined.back().second;
  }
}

void IntervalRun::join_exit(Loop& loop, const Outcome& outcome) {
  if (loop.at_exits.empty()) {
    // One more than the variables, so that it is not empty without any.
    loop.at_exits.assign(variables_.size() + 1, nothing);
    ++loops_partly_left_;
  }
  charge(std::ssize(variables_) / 4);
  const std::int32_t holder_a = holder(outcome.a);
  const std::int32_t holder_b = holder(outcome.b);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    CodeRange range = now_[variables_[i]];
    if (variables_[i] == holder_a) range = outcome.range_a;
    if (variables_[i] == holder_b) range = outcome.range_b;
    loop.at_exits[i] = join(loop.at_exits[i], range);
  }
}

bool IntervalRun::may_stay(std::int32_t condition, Loop& loop) {
  const CodeRange leaves = now_[condition];
  if (leaves == CodeRange{0, 0}) return true;
  join_exit(loop, assume(condition, true));
  if (!leaves.contains(0)) return false;
  const Outcome staying = assume(condition, false);
  for (const auto& [id, range] :
       {std::pair{staying.a, staying.range_a}, std::pair{staying.b, staying.range_b}}) {
    if (id < 0 || range == now_[id]) continue;
    if (id < loop.id) loop.unrefined.emplace_back(id, now_[id]);
    now_[id] = range;
    if (holder(id) >= 0) now_[holder(id)] = range;
  }
  return true;
}

IntervalRun::Outcome IntervalRun::assume(std::int32_t condition, bool holds) const {
  const Instruction& comparison = kernel_.program[condition];
  if (comparison.op != Op::less) return {};
  const CodeRange a = now_[comparison.a];
  const CodeRange b = now_[comparison.b];
  if (holds ? a.low >= b.high : a.high < b.low) return {};
  if (holds) {
    return {comparison.a, comparison.b, meet(a, {a.low, b.high - 1}), meet(b, {a.low + 1, b.high})};
  }
  return {comparison.a, comparison.b, meet(a, {b.low, a.high}), meet(b, {b.low, a.high})};
}

CodeRange IntervalRun::given(const Outcome& outcome, std::int32_t id, int depth) const {
  if (id < 0) return {};
  if (id == outcome.a) return outcome.range_a;
  if (id == outcome.b) return outcome.range_b;
  const auto& [op, a, b, c, immediate] = kernel_.program[id];
  if (depth == 0 || (op != Op::add && op != Op::subtract)) return now_[id];
  const CodeRange anew = bound(op, given(outcome, a, depth - 1), given(outcome, b, depth - 1), {});
  return clamped(anew, now_[id]);
}

std::int32_t IntervalRun::holder(std::int32_t id) const {
  if (id < 0 || kernel_.program[id].op != Op::get) return -1;
  const std::int32_t variable = kernel_.program[id].a;
  return versions_[id] == versions_[variable] ? variable : -1;
}

/// Bounds x - q * d, where q is x divided by d, perhaps capped by a `min`.
CodeRange IntervalRun::remainder(const Instruction& difference) const {
  const auto factor = [this](const Instruction& scaling, Op shift, Op plain) -> std::int64_t {
    const CodeRange by = operand(scaling.b);
    if (!is_point(by) || by.low < 0) return 0;
    if (scaling.op == shift && by.low <= max_shift) return std::int64_t{1} << by.low;
    return scaling.op == plain ? by.low : 0;
  };
  const Instruction& product = kernel_.program[difference.b];
  const std::int64_t divisor = factor(product, Op::shift_left, Op::multiply);
  if (divisor == 0) return anything;
  const Instruction& capped = kernel_.program[product.a];
  const Instruction& quotient = capped.op == Op::min ? kernel_.program[capped.a] : capped;
  if (quotient.a != difference.a || factor(quotient, Op::shift_right, Op::divide) != divisor) {
    return anything;
  }
  const CodeRange x = now_[difference.a];
  CodeRange rest{quotient.op == Op::divide && x.low < 0 ? 1 - divisor : 0, divisor - 1};
  if (capped.op == Op::min) {
    const CodeRange at_cap = bound(Op::multiply, now_[capped.b], {divisor, divisor}, {});
    rest.high = std::max(rest.high, bound(Op::subtract, x, at_cap, {}).high);
  }
  return rest;
}

void IntervalRun::write(std::int32_t variable, CodeRange range) {
  now_[variable] = range;
  ++versions_[variable];
  findings_.note(variable, range, 0);
}

void IntervalRun::step(std::int32_t id) {
  const Instruction& instruction = kernel_.program[id];
  switch (instruction.op) {
    case Op::variable:
      return write(id, now_[instruction.a]);
    case Op::set:
      return write(instruction.a, now_[instruction.b]);
    case Op::scratch:
      arrays_[array_of_[id]] = {std::vector<CodeRange>(instruction.immediate)};
      charge(instruction.immediate / 4);
      return findings_.note(id, {}, 0);
    case Op::store:
      store(instruction);
      break;
    default:
      now_[id] = evaluate(id);
  }
  findings_.note(
      id, now_[id],
      doubts_of(kernel_, instruction, operand(instruction.a), operand(instruction.b), now_[id]));
}

CodeRange IntervalRun::evaluate(std::int32_t id) {
  const Instruction& instruction = kernel_.program[id];
  const CodeRange a = operand(instruction.a);
  const CodeRange b = operand(instruction.b);
  switch (instruction.op) {
    case Op::constant:
      return {instruction.immediate, instruction.immediate};
    case Op::input:
      return box_[instruction.immediate];
    case Op::feature:
      return possible_codes(kernel_.features);
    case Op::read:
    case Op::read_bits:
      return read(instruction);
    case Op::get:
      versions_[id] = versions_[instruction.a];
      return a;
    case Op::load:
      return load(instruction);
    case Op::subtract:
      return clamped(bound(Op::subtract, a, b, {}), remainder(instruction));
    case Op::multiply: {
      if (instruction.a != instruction.b) return bound(Op::multiply, a, b, {});
      const CodeRange size = bound(Op::abs, a, {}, {});
      return bound(Op::multiply, size, size, {});
    }
    case Op::select:
      return bound(Op::select, a, given(assume(instruction.a, true), instruction.b, 2),
                   given(assume(instruction.a, false), instruction.c, 2));
    default:
      return bound(instruction.op, a, b, {});
  }
}

CodeRange IntervalRun::read(const Instruction& instruction) {
  const CodeRange index = now_[instruction.a];
  if (instruction.op == Op::read) {
    const std::vector<std::int64_t>& values = kernel_.tables[instruction.immediate].values;
    const CodeRange inside = clamped(index, {0, std::ssize(values) - 1});
    if (is_point(inside)) return {values[inside.low], values[inside.low]};
    charge(std::min(inside.width(), 4 * group) / 4);
    return extents_[instruction.immediate].over(inside);
  }
  const CodeRange width = clamped(now_[instruction.b], {0, max_field_bits});
  if (!is_point(index) || !is_point(width)) return {0, (std::int64_t{1} << width.high) - 1};
  const std::int64_t field = bit_fields_[instruction.immediate].read(index.low, width.low);
  return {field, field};
}

CodeRange IntervalRun::load(const Instruction& instruction) {
  const Array& array = arrays_[array_of_[instruction.a]];
  const CodeRange index = clamped(now_[instruction.b], {0, std::ssize(array.cells) - 1});
  if (index.width() >= followed_cells) return findings_.ranges[instruction.a];
  CodeRange range = array.anywhere;
  for (std::int64_t i = index.low; i <= index.high; ++i) range = join(range, array.cells[i]);
  charge(index.width() / 4);
  return range;
}

void IntervalRun::store(const Instruction& instruction) {
  Array& array = arrays_[array_of_[instruction.a]];
  const CodeRange index = clamped(now_[instruction.b], {0, std::ssize(array.cells) - 1});
  const CodeRange value = now_[instruction.c];
  findings_.note(instruction.a, value, 0);
  if (index.width() >= followed_cells) {
    array.anywhere = join(array.anywhere, value);
  } else if (is_point(index) && loops_partly_left_ == 0) {
    array.cells[index.low] = value;
  } else {
    for (std::int64_t i = index.low; i <= index.high; ++i) {
      array.cells[i] = join(array.cells[i], value);
    }
    charge(index.width() / 4);
  }
}

}  // namespace bitbudget
