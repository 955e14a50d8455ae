#include <utility>

#include "kernel/semantics.hpp"

namespace bitbudget {
namespace {

/// An instruction needs its operands; a variable or array needs its writes; anything in a loop
/// needs the loop, which needs its exits and its end.
std::vector<bool> find_needed(const Kernel& kernel) {
  const std::vector<Instruction>& program = kernel.program;
  std::vector<std::int32_t> enclosing(program.size(), -1);
  // Linked lists, from each variable, array or loop through what acts on it.
  std::vector<std::int32_t> next_effect(program.size(), -1);
  std::int32_t loop = -1;
  for (std::int32_t id = 0; id < std::ssize(program); ++id) {
    const Op op = program[id].op;
    enclosing[id] = loop;
    if (op == Op::set || op == Op::store || op == Op::exit_if || op == Op::end) {
      const std::int32_t owner = op == Op::set || op == Op::store ? program[id].a : loop;
      next_effect[id] = std::exchange(next_effect[owner], id);
    }
    if (op == Op::loop) loop = id;
    if (op == Op::end) loop = enclosing[loop];
  }

  std::vector<bool> needed(program.size());
  std::vector<std::int32_t> pending;
  const auto need = [&](std::int32_t id) {
    if (id < 0 || needed[id]) return;
    needed[id] = true;
    pending.push_back(id);
  };
  for (const KernelOutput& output : kernel.outputs) need(output.value);
  while (!pending.empty()) {
    const std::int32_t id = pending.back();
    pending.pop_back();
    for (const std::int32_t other :
         {program[id].a, program[id].b, program[id].c, next_effect[id], enclosing[id]}) {
      need(other);
    }
  }
  return needed;
}

void prune_tables(Kernel& kernel) {
  std::vector<bool> used(kernel.tables.size());
  for (const Instruction& instruction : kernel.program) {
    if (reads_table(instruction.op)) used[instruction.immediate] = true;
  }
  std::vector<Table> kept;
  std::vector<std::int64_t> moved_to(kernel.tables.size());
  for (std::size_t i = 0; i < used.size(); ++i) {
    moved_to[i] = std::ssize(kept);
    if (used[i]) kept.push_back(std::move(kernel.tables[i]));
  }
  kernel.tables = std::move(kept);
  for (Instruction& instruction : kernel.program) {
    if (reads_table(instruction.op)) instruction.immediate = moved_to[instruction.immediate];
  }
}

}  // namespace

std::vector<std::int32_t> prune(Kernel& kernel) {
  const std::vector<bool> needed = find_needed(kernel);
  std::vector<std::int32_t> origins;
  std::vector<std::int32_t> moved_to(needed.size(), -1);
  for (std::int32_t id = 0; id < std::ssize(needed); ++id) {
    if (!needed[id]) continue;
    Instruction instruction = kernel.program[id];
    for (std::int32_t* operand : {&instruction.a, &instruction.b, &instruction.c}) {
      if (*operand >= 0) *operand = moved_to[*operand];
    }
    moved_to[id] = static_cast<std::int32_t>(origins.size());
    kernel.program[origins.size()] = instruction;
    origins.push_back(id);
  }
  kernel.program.resize(origins.size());
  for (KernelOutput& output : kernel.outputs) output.value = moved_to[output.value];
  prune_tables(kernel);
  return origins;
}

}  // namespace bitbudget
