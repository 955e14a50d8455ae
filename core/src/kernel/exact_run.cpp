#include "kernel/exact_run.hpp"

#include <array>
#include <random>
#include <utility>

namespace bitbudget {

ExactRun::ExactRun(const Kernel& kernel, Findings& findings)
    : kernel_(kernel),
      findings_(findings),
      machine_(kernel, [this](std::int32_t id) { observe(id); }),
      now_(kernel.program.size()) {}

void ExactRun::over(const Box& box) {
  std::vector<std::int64_t> point;
  for (const CodeRange& side : box) point.push_back(side.low);
  int lanes = 0;
  for (bool more = true; more;) {
    for (std::size_t i = 0; i < box.size(); ++i) machine_.codes(i)[lanes] = point[i];
    std::size_t digit = 0;
    for (; digit < box.size() && ++point[digit] > box[digit].high; ++digit) {
      point[digit] = box[digit].low;
    }
    more = digit < box.size();
    if (++lanes == Machine::batch || !more) run(std::exchange(lanes, 0));
  }
}

void ExactRun::probe(const Box& possible, const Box& usual) {
  constexpr int lanes = 64;
  std::minstd_rand random;
  for (std::size_t i = 0; i < usual.size(); ++i) {
    const std::array ends{possible[i].low, possible[i].high, usual[i].low, usual[i].high};
    std::int64_t* codes = machine_.codes(i);
    for (int lane = 0; lane < lanes; ++lane) {
      const std::uint64_t high_half = random();
      const std::uint64_t draw = high_half << 31 | random();
      if (lane < 16) {
        codes[lane] = ends[(lane < 4 ? lane : high_half >> 8) % 4];
      } else {
        codes[lane] = usual[i].low + static_cast<std::int64_t>(draw % (usual[i].width() + 1));
      }
    }
  }
  run(lanes);
}

void ExactRun::run(int lanes) {
  machine_.run(lanes);
  for (const KernelOutput& output : kernel_.outputs) {
    findings_.doubts[output.value] |= output_doubts(output, now_[output.value]);
  }
}

Doubts ExactRun::doubts_on(const Instruction& instruction, CodeRange a, CodeRange b,
                           CodeRange result) const {
  // The machine wraps around, so only the operands can reveal an overflow.
  const bool may_wrap = is_arithmetic(instruction.op) && instruction.op != Op::select;
  return doubts_of(kernel_, instruction, a, b, may_wrap ? bound(instruction.op, a, b, {}) : result);
}

void ExactRun::observe(std::int32_t id) {
  const Instruction& instruction = kernel_.program[id];
  const Op op = instruction.op;
  if (op == Op::variable) return findings_.note(id, machine_.extent(id), 0);
  if (op == Op::set) return findings_.note(instruction.a, machine_.extent(instruction.b), 0);
  if (op == Op::scratch) return findings_.note(id, {}, 0);
  if (op == Op::store) {
    findings_.note(instruction.a, machine_.extent(instruction.c), 0);
  } else {
    now_[id] = machine_.extent(id);
  }
  findings_.note(id, now_[id], width_doubts(now_[id]));

  // The batch's ranges settle nearly everything; single lanes decide the rest.
  const auto range = [this](std::int32_t operand) {
    return operand < 0 ? CodeRange{} : now_[operand];
  };
  const Doubts suspected =
      doubts_on(instruction, range(instruction.a), range(instruction.b), now_[id]) &
      ~doubt::beyond_32_bits;
  Doubts& found = findings_.doubts[id];
  for (int lane = 0; lane < machine_.lanes() && (suspected & ~found) != 0; ++lane) {
    if (!machine_.is_active(lane)) continue;
    const auto point = [&](std::int32_t operand) {
      const std::int64_t value = operand < 0 ? 0 : machine_.value(operand)[lane];
      return CodeRange{value, value};
    };
    found |= doubts_on(instruction, point(instruction.a), point(instruction.b), {});
  }
}

}  // namespace bitbudget
