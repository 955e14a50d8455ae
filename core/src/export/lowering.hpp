#pragma once

#include <bitbudget/ranges.hpp>
#include <cstdint>
#include <vector>

namespace bitbudget::exporting {

/// The C types that values are computed in.
enum class Word : std::uint8_t { i32, u32, i64, u64 };

Word word_for(CodeRange range);
inline bool is_wide(Word word) { return word == Word::i64 || word == Word::u64; }

/// How one instruction appears in the C.
struct Lowered {
  Word word = Word::i32;  ///< Of its value.
  Word work = Word::i32;  ///< That its operands are converted to.
  bool literal = false;   ///< Its range holds one number.
  bool live = false;      ///< An output depends on it.
  int uses = 0;
  int last_use = -1;  ///< The program's length, for an output.
};

/// What the printer and the estimates must agree on.
std::vector<Lowered> lower(const ProvenKernel& proven);

/// Whether the operation gives a value, as opposed to declaring, writing or steering.
bool is_expression(Op op);

/// Whether another float input is converted by the same function.
bool shares_conversion(const Kernel& kernel, const KernelInput& input);

template <class Visit>
void for_each_operand(const Instruction& instruction, Visit visit) {
  const int count = operand_count(instruction.op);
  if (count > 0) visit(instruction.a);
  if (count > 1) visit(instruction.b);
  if (count > 2) visit(instruction.c);
}

}  // namespace bitbudget::exporting
