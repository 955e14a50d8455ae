#include "kernel/machine.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "kernel/limits.hpp"

#ifdef __x86_64__
#define BITBUDGET_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define BITBUDGET_VECTORIZED
#endif

namespace bitbudget {
namespace {

constexpr int spare_rows = 2;

struct RowOperation {
  std::int64_t* result;
  Lanes a, b, c;
  int lanes;

  template <class Known>
  [[gnu::always_inline]] void operator()(Known /*op*/) const {
    constexpr Op op = Known::value;
    // Local copies, which the compiler need not reload after each store.
    std::int64_t* const out = result;
    const Lanes x = a;
    const Lanes y = b;
    const Lanes z = c;
    const int count = lanes;
    // NOLINTNEXTLINE(bugprone-branch-clone): the check cannot see into OpenMP loops.
    if constexpr (op == Op::select) {
#pragma omp simd
      for (int i = 0; i < count; ++i) out[i] = compute<op>(x.row[i], y.row[i], z.row[i]);
    } else if (x.is_shared) {
#pragma omp simd
      for (int i = 0; i < count; ++i) out[i] = compute<op>(x.shared, y.row[i], 0);
    } else if (y.is_shared) {
#pragma omp simd
      for (int i = 0; i < count; ++i) out[i] = compute<op>(x.row[i], y.shared, 0);
    } else {
#pragma omp simd
      for (int i = 0; i < count; ++i) out[i] = compute<op>(x.row[i], y.row[i], 0);
    }
  }
};

BITBUDGET_VECTORIZED void compute_row(Op op, const RowOperation& operation) {
  with_op(op, operation);
}

BITBUDGET_VECTORIZED void blend(std::int64_t* target, const std::int64_t* source,
                                const std::int64_t* active, int lanes) {
  for (int i = 0; i < lanes; ++i) target[i] = (source[i] & active[i]) | (target[i] & ~active[i]);
}

/// Returns how many lanes stay.
BITBUDGET_VECTORIZED std::int64_t narrow_mask(std::int64_t* mask, const std::int64_t* active,
                                              const std::int64_t* leaving, int lanes) {
  std::int64_t staying = 0;
#pragma omp simd reduction(+ : staying)
  for (int i = 0; i < lanes; ++i) {
    mask[i] = active[i] & (leaving[i] == 0 ? -1 : 0);
    staying += mask[i] & 1;
  }
  return staying;
}

BITBUDGET_VECTORIZED CodeRange row_extent(const std::int64_t* row, const std::int64_t* active,
                                          int lanes) {
  int first = 0;
  while (active != nullptr && active[first] == 0) ++first;
  const std::int64_t filler = row[first];
  std::int64_t low = filler;
  std::int64_t high = filler;
  for (int i = 0; i < lanes; ++i) {
    const std::int64_t mask = active == nullptr ? -1 : active[i];
    const std::int64_t value = (row[i] & mask) | (filler & ~mask);
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  return {low, high};
}

/// An index that is safe in an array of `size` entries.
std::int64_t confined(std::int64_t index, std::int64_t size) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(index, size - 1));
}

/// Per instruction, the last one that needs its value. A loop keeps what it uses until its end.
std::vector<std::int32_t> last_uses(const Kernel& kernel, const std::vector<std::int32_t>& ends) {
  const auto size = static_cast<std::int32_t>(kernel.program.size());
  std::vector<std::int32_t> last(size);
  std::vector<std::int32_t> loops;
  for (std::int32_t id = 0; id < size; ++id) {
    const Instruction& instruction = kernel.program[id];
    last[id] = id;
    if (instruction.op == Op::loop) loops.push_back(id);
    if (instruction.op == Op::end) loops.pop_back();
    for (const std::int32_t operand : {instruction.a, instruction.b, instruction.c}) {
      if (operand < 0) continue;
      const auto outermost = std::upper_bound(loops.begin(), loops.end(), operand);
      last[operand] = std::max(last[operand], outermost == loops.end() ? id : ends[*outermost]);
    }
  }
  for (const KernelOutput& output : kernel.outputs) last[output.value] = size;
  return last;
}

/// Gives each instruction a row from `rows` on, and counts them there. Reusing the rows of dead
/// values keeps a batch in the first-level cache.
std::vector<std::size_t> allot_rows(const Kernel& kernel, const std::vector<std::int32_t>& last,
                                    std::size_t& rows) {
  std::vector<std::size_t> allotted(last.size());
  std::vector<std::size_t> unused;
  // Linked lists of the values that die at each instruction.
  std::vector<std::int32_t> first_dying(last.size() + 1, -1);
  std::vector<std::int32_t> next_dying(last.size(), -1);
  for (std::int32_t id = 0; id < std::ssize(last); ++id) {
    const Instruction& instruction = kernel.program[id];
    const Op op = instruction.op;
    if (op == Op::input) {
      allotted[id] = instruction.immediate;
    } else if (op == Op::scratch) {
      allotted[id] = std::exchange(rows, rows + instruction.immediate);
    } else if (op == Op::variable || (has_value(op) && op != Op::constant && op != Op::loop)) {
      if (unused.empty()) unused.push_back(rows++);
      allotted[id] = unused.back();
      unused.pop_back();
      next_dying[id] = std::exchange(first_dying[last[id]], id);
    }
    for (std::int32_t dead = first_dying[id]; dead >= 0; dead = next_dying[dead]) {
      unused.push_back(allotted[dead]);
    }
  }
  return allotted;
}

double feature_scale(std::int64_t exponent) {
  return std::ldexp(
      1.0, static_cast<int>(std::clamp(exponent, -max_feature_exponent, max_feature_exponent)));
}

void share(Lanes& lanes, std::int64_t value) {
  lanes.shared = value;
  lanes.is_shared = true;
}

}  // namespace

Machine::Machine(const Kernel& kernel, Observer observer)
    : kernel_(kernel),
      arguments_(kernel.inputs.size() + kernel.features.entries.size()),
      observer_(std::move(observer)),
      loop_ends_(loop_ends(kernel)),
      bit_fields_(bit_fields(kernel)),
      values_(kernel.program.size()) {
  std::size_t rows = arguments_ + spare_rows + limits::nesting;
  const std::vector<std::size_t> allotted = allot_rows(kernel, last_uses(kernel, loop_ends_), rows);
  memory_ = std::make_unique_for_overwrite<std::int64_t[]>(rows * batch);
  for (std::size_t id = 0; id < values_.size(); ++id) values_[id].row = row(allotted[id]);
}

void Machine::run(int lanes) {
  lanes_ = lanes;
  run_block(0, static_cast<std::int32_t>(values_.size()), 0);
}

CodeRange Machine::extent(std::int32_t id) const {
  const Lanes& value = values_[id];
  if (value.is_shared) return {value.shared, value.shared};
  return row_extent(value.row, active_, lanes_);
}

std::int64_t* Machine::spread(const Lanes& value, int spare) {
  if (!value.is_shared) return value.row;
  std::int64_t* target = row(arguments_ + spare);
  std::fill_n(target, lanes_, value.shared);
  return target;
}

bool Machine::run_block(std::int32_t begin, std::int32_t end, int depth) {
  for (std::int32_t id = begin; id < end; ++id) {
    const Instruction& instruction = kernel_.program[id];
    if (instruction.op == Op::loop) {
      run_loop(id, depth + 1);
      id = loop_ends_[id];
    } else if (instruction.op == Op::exit_if) {
      if (!keep_lanes(values_[instruction.a], depth)) return false;
    } else {
      step(id);
      if (observer_) observer_(id);
    }
  }
  return true;
}

void Machine::run_loop(std::int32_t id, int depth) {
  const std::int64_t* const outer = active_;
  for (std::int64_t index = 0; index < kernel_.program[id].immediate; ++index) {
    share(values_[id], index);
    if (observer_) observer_(id);
    if (!run_block(id + 1, loop_ends_[id], depth)) break;
  }
  active_ = outer;
}

bool Machine::keep_lanes(const Lanes& leaving, int depth) {
  if (leaving.is_shared) return leaving.shared == 0;
  std::int64_t* mask = row(arguments_ + spare_rows + depth - 1);
  const std::int64_t* before = active_ != nullptr ? active_ : spread({.shared = -1}, 0);
  const std::int64_t staying = narrow_mask(mask, before, leaving.row, lanes_);
  if (staying < lanes_) active_ = mask;
  return staying > 0;
}

void Machine::step(std::int32_t id) {
  const Instruction& instruction = kernel_.program[id];
  Lanes& result = values_[id];
  switch (instruction.op) {
    case Op::constant:
      return share(result, instruction.immediate);
    case Op::input:
      result.is_shared = false;
      return;
    case Op::read:
    case Op::read_bits:
      return read(instruction, result);
    case Op::feature:
      return feature(instruction, result);
    case Op::variable:
    case Op::get:
      return assign(result, values_[instruction.a]);
    case Op::set: {
      Lanes& variable = values_[instruction.a];
      if (active_ == nullptr) return assign(variable, values_[instruction.b]);
      if (variable.is_shared) std::fill_n(variable.row, lanes_, variable.shared);
      variable.is_shared = false;
      return blend(variable.row, spread(values_[instruction.b], 0), active_, lanes_);
    }
    case Op::scratch:
      std::fill_n(result.row, instruction.immediate * batch, 0);
      return;
    case Op::load:
      return load(instruction, result);
    case Op::store:
      return store(instruction);
    default:
      return calculate(instruction, result);
  }
}

void Machine::calculate(const Instruction& instruction, Lanes& result) {
  const auto operand = [this](std::int32_t id) { return id < 0 ? Lanes{} : values_[id]; };
  RowOperation operation{result.row, operand(instruction.a), operand(instruction.b),
                         operand(instruction.c), lanes_};
  auto& [target, a, b, c, lanes] = operation;
  if (instruction.op == Op::select) {
    if (a.is_shared) return assign(result, a.shared != 0 ? b : c);
    b.row = spread(b, 0);
    c.row = spread(c, 1);
  } else if (a.is_shared && b.is_shared) {
    return share(result, compute(instruction.op, a.shared, b.shared, 0));
  }
  result.is_shared = false;
  compute_row(instruction.op, operation);
}

void Machine::read(const Instruction& instruction, Lanes& result) {
  const Lanes index = values_[instruction.a];
  std::int64_t* const out = result.row;
  const int lanes = lanes_;
  if (instruction.op == Op::read) {
    const std::int64_t* const entries = kernel_.tables[instruction.immediate].values.data();
    const std::int64_t size = std::ssize(kernel_.tables[instruction.immediate].values);
    if (index.is_shared) return share(result, entries[confined(index.shared, size)]);
    for (int i = 0; i < lanes; ++i) out[i] = entries[confined(index.row[i], size)];
  } else {
    const BitField& field = bit_fields_[instruction.immediate];
    const Lanes width = values_[instruction.b];
    if (index.is_shared && width.is_shared) {
      return share(result, field.read(index.shared, width.shared));
    }
    for (int i = 0; i < lanes; ++i) out[i] = field.read(index[i], width[i]);
  }
  result.is_shared = false;
}

void Machine::feature(const Instruction& instruction, Lanes& result) {
  const Lanes index = values_[instruction.a];
  const auto count = static_cast<std::int64_t>(arguments_);
  if (index.is_shared) {
    assign(result, {row(confined(index.shared, count)), 0, false});
  } else {
    result.is_shared = false;
    for (int i = 0; i < lanes_; ++i) result.row[i] = row(confined(index.row[i], count))[i];
  }
  if (kernel_.features.type.is_integer()) return;
  constexpr auto end = static_cast<double>(max_feature_code);
  const Lanes exponent = values_[instruction.b];
  const double shared_scale = feature_scale(exponent.shared);
  for (int i = 0; i < lanes_; ++i) {
    const double scale = exponent.is_shared ? shared_scale : feature_scale(exponent.row[i]);
    const double scaled = std::bit_cast<double>(result.row[i]) * scale;
    // In this order of arguments, NaN gives the low end.
    result.row[i] = static_cast<std::int64_t>(std::min(end, std::max(-end, scaled)));
  }
}

void Machine::assign(Lanes& target, const Lanes& source) {
  if (source.is_shared) return share(target, source.shared);
  target.is_shared = false;
  std::copy_n(source.row, lanes_, target.row);
}

void Machine::load(const Instruction& instruction, Lanes& result) {
  std::int64_t* const cells = values_[instruction.a].row;
  const std::int64_t size = kernel_.program[instruction.a].immediate;
  const Lanes index = values_[instruction.b];
  if (index.is_shared) return assign(result, entry(instruction.a, confined(index.shared, size)));
  result.is_shared = false;
  for (int i = 0; i < lanes_; ++i) result.row[i] = cells[confined(index.row[i], size) * batch + i];
}

void Machine::store(const Instruction& instruction) {
  std::int64_t* const cells = values_[instruction.a].row;
  const std::int64_t size = kernel_.program[instruction.a].immediate;
  const Lanes index = values_[instruction.b];
  const std::int64_t* const source = spread(values_[instruction.c], 0);
  if (index.is_shared && active_ == nullptr) {
    std::copy_n(source, lanes_, cells + confined(index.shared, size) * batch);
    return;
  }
  for (int i = 0; i < lanes_; ++i) {
    if (is_active(i)) cells[confined(index[i], size) * batch + i] = source[i];
  }
}

}  // namespace bitbudget
