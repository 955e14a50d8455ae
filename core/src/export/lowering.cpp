#include "export/lowering.hpp"

#include <algorithm>
#include <limits>

namespace bitbudget::exporting {
namespace {

CodeRange hull(CodeRange a, CodeRange b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Word work_word(const ProvenKernel& proven, std::size_t id) {
  const Instruction& instruction = proven.kernel.program[id];
  const auto& ranges = proven.ranges;
  switch (instruction.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: {
      const CodeRange operands = hull(ranges[instruction.a], ranges[instruction.b]);
      const Word word = word_for(ranges[id]);
      if (word == Word::i64) {
        const bool unsigned_product =
            instruction.op == Op::multiply && word_for(operands) == Word::u32;
        return unsigned_product ? Word::u64 : Word::i64;
      }
      // The low 32 bits of these results depend only on the low 32 bits of the operands.
      return word_for(operands) == Word::i32 ? word : Word::u32;
    }
    case Op::shift_left:
      return ranges[instruction.b].high > 31 ? Word::i64 : word_for(ranges[id]);
    case Op::shift_right:
      return ranges[instruction.b].high > 31 ? Word::i64 : word_for(ranges[instruction.a]);
    case Op::abs:
      return word_for(hull(ranges[instruction.a], ranges[id]));
    case Op::divide:
    case Op::min:
    case Op::max:
    case Op::less:
      return word_for(hull(ranges[instruction.a], ranges[instruction.b]));
    default:
      return word_for(ranges[id]);
  }
}

void mark_live(const Kernel& kernel, std::vector<Lowered>& lowered) {
  for (const KernelOutput& output : kernel.outputs) lowered[output.value].live = true;
  // A write can follow the last read of its variable inside a loop, so one pass is not enough.
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t id = lowered.size(); id-- > 0;) {
      const Instruction& instruction = kernel.program[id];
      const Op op = instruction.op;
      const bool writes = op == Op::set || op == Op::store;
      lowered[id].live |= op == Op::loop || op == Op::exit_if || op == Op::end ||
                          (writes && lowered[instruction.a].live);
      if (!lowered[id].live || lowered[id].literal) continue;
      for_each_operand(instruction, [&](int operand) {
        Lowered& used = lowered[operand];
        changed |= !used.live && !is_expression(kernel.program[operand].op);
        used.live = true;
      });
    }
  }
}

}  // namespace

Word word_for(CodeRange range) {
  using Signed = std::numeric_limits<std::int32_t>;
  if (range.low >= Signed::min() && range.high <= Signed::max()) return Word::i32;
  return range.low >= 0 && range.high <= std::numeric_limits<std::uint32_t>::max() ? Word::u32
                                                                                   : Word::i64;
}

bool is_expression(Op op) { return op <= Op::select || op == Op::get || op == Op::load; }

bool shares_conversion(const Kernel& kernel, const KernelInput& input) {
  return std::ranges::count_if(kernel.inputs, [&](const KernelInput& other) {
           return other.type == input.type && other.code_bits == input.code_bits &&
                  other.wraps == input.wraps;
         }) > 1;
}

std::vector<Lowered> lower(const ProvenKernel& proven) {
  const Kernel& kernel = proven.kernel;
  const int size = static_cast<int>(kernel.program.size());
  std::vector<Lowered> lowered(size);
  for (int id = 0; id < size; ++id) {
    const CodeRange range = proven.ranges[id];
    lowered[id].word = word_for(range);
    lowered[id].work = work_word(proven, id);
    lowered[id].literal = is_expression(kernel.program[id].op) && range.low == range.high;
  }
  mark_live(kernel, lowered);
  const auto use = [&](int id, int user) {
    ++lowered[id].uses;
    lowered[id].last_use = user;
  };
  for (int id = 0; id < size; ++id) {
    if (!lowered[id].live || lowered[id].literal) continue;
    for_each_operand(kernel.program[id], [&](int operand) { use(operand, id); });
  }
  for (const KernelOutput& output : kernel.outputs) use(output.value, size);
  return lowered;
}

}  // namespace bitbudget::exporting
