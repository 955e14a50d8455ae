#include <fmt/core.h>

#include <array>
#include <bitbudget/error.hpp>
#include <bitbudget/kernel.hpp>
#include <cmath>
#include <set>
#include <string_view>

#include "kernel/limits.hpp"
#include "kernel/semantics.hpp"

namespace bitbudget {
namespace {

void check_count(std::int64_t count, std::int64_t limit, std::string_view what) {
  if (count > limit) throw KernelError(fmt::format("the kernel has more than {} {}", limit, what));
}

[[noreturn]] void reject(const Port& port, std::string_view fault) {
  throw KernelError(fmt::format("port '{}' {}", port.name, fault));
}

/// Whether the number is finite in the port's floating type.
bool holds(const Port& port, double number) {
  return port.type.bits == 32 ? std::isfinite(static_cast<float>(number)) : std::isfinite(number);
}

void check_port(const Port& port) {
  if (PortType::parse(port.type.name()) != port.type) reject(port, "has no valid type");
  if (!std::isfinite(port.step) || port.step <= 0 || !std::isfinite(port.zero)) {
    reject(port, "needs a positive step and a finite zero");
  }
}

void check_input(const KernelInput& input) {
  check_port(input);
  if (!std::isfinite(input.range.width()) || input.range.width() < 0) {
    reject(input, "needs a finite range from low to high");
  }
  if (input.type.is_integer()) return;
  if (input.code_bits < 1 || input.code_bits > 60) reject(input, "needs 1 to 60 code bits");
  if (!holds(input, input.range.low) || !holds(input, input.range.high) ||
      !holds(input, std::ldexp(1.0, input.code_bits) / input.range.width())) {
    reject(input, "has a range that is too wide or too narrow for its type");
  }
}

void check_output(const KernelOutput& output) {
  check_port(output);
  const Between<int> exponents =
      output.type.bits == 32 ? Between<int>{-127, 149} : Between<int>{-1023, 1074};
  if (!output.type.is_integer() && !exponents.contains(output.fraction_bits)) {
    reject(output, "is scaled by a power of two that its type cannot hold");
  }
}

void check_classifier(const Kernel& kernel) {
  const PortType type = kernel.features.type;
  check_count(std::ssize(kernel.features.entries), limits::features, "features");
  check_count(std::ssize(kernel.labels), limits::labels, "labels");
  if (!kernel.inputs.empty()) throw KernelError("a classifier has features in place of inputs");
  check_port({"features", type});
  if (type.bits > 32) throw KernelError("features are integers or f32");
  for (const Feature& feature : kernel.features.entries) {
    if (type.is_integer() && std::ssize(feature.categories) > type.codes().high + 1) {
      throw KernelError(
          fmt::format("feature '{}' has more categories than its type has codes", feature.name));
    }
  }
}

void check_tables(const std::vector<Table>& tables) {
  check_count(std::ssize(tables), limits::tables, "tables");
  std::set<std::string_view> names;
  std::int64_t entries = 0;
  for (const Table& table : tables) {
    const auto fail = [&](std::string_view fault) {
      throw KernelError(fmt::format("table '{}' {}", table.name, fault));
    };
    entries += std::ssize(table.values);
    check_count(entries, limits::table_entries, "table entries");
    if (!names.insert(table.name).second) fail("is declared twice");
    if (table.values.empty()) fail("is empty");
    if (table.bits < 1 || table.bits > 62) {
      fail(fmt::format("has {} bits per entry, where 1 to 62 are allowed", table.bits));
    }
    const auto [low, high] = std::ranges::minmax(table.values);
    if (bits_needed({low, high}) > table.bits) {
      fail(fmt::format("holds {} to {}, which {} bits cannot", low, high, table.bits));
    }
  }
}

class ProgramCheck {
 public:
  explicit ProgramCheck(const Kernel& kernel) : kernel_(kernel) {
    for (const Table& table : kernel.tables) {
      is_bit_field_.push_back(table.bits == 1 && !table.is_signed());
    }
  }

  void run() {
    for (const Instruction& instruction : kernel_.program) {
      require(instruction.op <= Op::end, "is no known operation");
      check_operands(instruction);
      check_meaning(instruction);
      in_scope_.push_back(true);
    }
    if (!loops_.empty()) throw KernelError("a loop has no end");
    for (const KernelOutput& output : kernel_.outputs) {
      if (!is_visible(output.value)) reject(output, "needs a value made outside all loops");
      if (array_size(kernel_, output) > 0) {
        if (!kernel_.is_classifier() || !output.type.is_integer()) {
          reject(output, "is an array, which only a classifier gives, and only of integers");
        }
      } else if (!has_value(kernel_.program[output.value].op)) {
        reject(output, "needs a value made outside all loops");
      }
    }
  }

 private:
  void require(bool condition, std::string_view fault) const {
    if (!condition) throw KernelError(fmt::format("instruction {} {}", in_scope_.size(), fault));
  }

  [[nodiscard]] bool is_visible(std::int32_t id) const {
    return id >= 0 && id < std::ssize(in_scope_) && in_scope_[id];
  }

  void check_operands(const Instruction& instruction) const {
    const Op op = instruction.op;
    const std::array operands{instruction.a, instruction.b, instruction.c};
    for (int i = 0; i < 3; ++i) {
      if (i >= operand_count(op)) {
        require(operands[i] == -1, "has too many operands");
        continue;
      }
      require(is_visible(operands[i]), "uses a value that is not in scope");
      const Op source = kernel_.program[operands[i]].op;
      if (i == 0 && (op == Op::get || op == Op::set)) {
        require(source == Op::variable, "needs a variable");
      } else if (i == 0 && (op == Op::load || op == Op::store)) {
        require(source == Op::scratch, "needs a scratch array");
      } else {
        require(has_value(source), "uses an instruction that has no value");
      }
    }
  }

  void check_meaning(const Instruction& instruction) {
    const std::int64_t number = instruction.immediate;
    switch (instruction.op) {
      case Op::input:
        return require(number >= 0 && number < std::ssize(kernel_.inputs), "names no input");
      case Op::feature:
        return require(kernel_.is_classifier(), "reads a feature, but the kernel has none");
      case Op::read:
      case Op::read_bits:
        require(number >= 0 && number < std::ssize(kernel_.tables), "names no table");
        return require(instruction.op == Op::read || is_bit_field_[number],
                       "needs a table of unsigned 1-bit entries");
      case Op::variable:
        return check_count(++variables_, limits::variables, "variables");
      case Op::scratch:
        require(loops_.empty(), "declares a scratch array inside a loop");
        require(number >= 1, "declares an empty scratch array");
        scratch_entries_ += std::min(number, limits::scratch_entries + 1);
        return check_count(scratch_entries_, limits::scratch_entries, "scratch entries");
      case Op::loop:
        require(number >= 1, "is a loop that never runs");
        loops_.push_back(std::ssize(in_scope_));
        return check_count(std::ssize(loops_), limits::nesting, "nested loops");
      case Op::exit_if:
        return require(!loops_.empty(), "leaves a loop, but is in none");
      case Op::end:
        require(!loops_.empty(), "ends a loop, but is in none");
        std::fill(in_scope_.begin() + loops_.back(), in_scope_.end(), false);
        return loops_.pop_back();
      default:
        return;
    }
  }

  const Kernel& kernel_;
  std::vector<bool> is_bit_field_;
  std::vector<bool> in_scope_;
  std::vector<std::ptrdiff_t> loops_;
  std::int64_t variables_ = 0;
  std::int64_t scratch_entries_ = 0;
};

}  // namespace

void validate(const Kernel& kernel) {
  if ((kernel.inputs.empty() && !kernel.is_classifier()) || kernel.outputs.empty()) {
    throw KernelError("the kernel needs an input and an output");
  }
  check_count(std::ssize(kernel.inputs), limits::ports, "inputs");
  check_count(std::ssize(kernel.outputs), limits::ports, "outputs");
  check_count(std::ssize(kernel.program), limits::instructions, "instructions");
  for (const KernelInput& input : kernel.inputs) check_input(input);
  for (const KernelOutput& output : kernel.outputs) check_output(output);
  if (kernel.is_classifier()) check_classifier(kernel);
  check_tables(kernel.tables);
  ProgramCheck(kernel).run();
  const double operations = std::min<double>(operation_count(kernel), limits::operations + 1);
  check_count(static_cast<std::int64_t>(operations), limits::operations, "operations per call");
}

}  // namespace bitbudget
