#include <algorithm>
#include <bit>
#include <bitbudget/kernel.hpp>

#include "kernel/semantics.hpp"

namespace bitbudget {

bool Table::is_signed() const {
  return std::any_of(values.begin(), values.end(), [](std::int64_t value) { return value < 0; });
}

int operand_count(Op op) {
  switch (op) {
    case Op::constant:
    case Op::input:
    case Op::scratch:
    case Op::loop:
    case Op::end:
      return 0;
    case Op::read:
    case Op::abs:
    case Op::variable:
    case Op::get:
    case Op::exit_if:
      return 1;
    case Op::select:
    case Op::store:
      return 3;
    default:
      return 2;
  }
}

std::int64_t array_size(const Kernel& kernel, const KernelOutput& output) {
  const Instruction& source = kernel.program[output.value];
  return source.op == Op::scratch ? source.immediate : 0;
}

int bits_needed(CodeRange values) {
  const auto magnitude = [](std::int64_t value) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value)));
  };
  return std::max(
      1, std::max(magnitude(values.low), magnitude(values.high)) + (values.low < 0 ? 1 : 0));
}

double operation_count(const Kernel& kernel) {
  std::vector<double> repeats{1};
  double count = 0;
  for (const Instruction& instruction : kernel.program) {
    count += repeats.back();
    if (instruction.op == Op::loop) {
      repeats.push_back(repeats.back() * static_cast<double>(instruction.immediate));
    } else if (instruction.op == Op::end && repeats.size() > 1) {
      repeats.pop_back();
    }
  }
  return count;
}

BitField::BitField(const std::vector<std::int64_t>& bits)
    : size_(std::ssize(bits)), windows_(bits.size() / 8 + 1) {
  for (std::size_t i = 0; i < bits.size(); ++i) {
    windows_[i / 8] |= static_cast<std::uint32_t>(bits[i]) << (i % 8);
  }
  for (std::size_t i = windows_.size() - 1; i > 0; --i) windows_[i - 1] |= windows_[i] << 8;
}

std::vector<BitField> bit_fields(const Kernel& kernel) {
  std::vector<BitField> fields(kernel.tables.size());
  std::vector<bool> made(kernel.tables.size());
  for (const Instruction& instruction : kernel.program) {
    if (instruction.op != Op::read_bits || made[instruction.immediate]) continue;
    fields[instruction.immediate] = BitField(kernel.tables[instruction.immediate].values);
    made[instruction.immediate] = true;
  }
  return fields;
}

std::vector<std::int32_t> loop_ends(const Kernel& kernel) {
  std::vector<std::int32_t> ends(kernel.program.size(), -1);
  std::vector<std::int32_t> open;
  for (std::int32_t id = 0; id < std::ssize(kernel.program); ++id) {
    if (kernel.program[id].op == Op::loop) open.push_back(id);
    if (kernel.program[id].op == Op::end) {
      ends[open.back()] = id;
      open.pop_back();
    }
  }
  return ends;
}

CodeRange possible_codes(const KernelInput& input) {
  if (input.type.is_integer()) return input.type.holder().codes();
  return {0, (std::int64_t{1} << input.code_bits) - 1};
}

CodeRange possible_codes(const FeatureArray& features) {
  if (features.type.is_integer()) return features.type.holder().codes();
  return {-max_feature_code, max_feature_code};
}

}  // namespace bitbudget
