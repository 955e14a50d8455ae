#include "export/idioms.hpp"

#include <algorithm>
#include <bit>

namespace bitbudget::exporting {

bool is_immediate(std::int64_t value) {
  const auto shifted_byte = [](std::uint32_t bits) {
    return bits == 0 || bits >> std::countr_zero(bits) < 256;
  };
  const auto bits = static_cast<std::uint32_t>(value);
  return shifted_byte(bits) || shifted_byte(~bits);
}

bool is_power_of_two(std::int64_t value) {
  return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value));
}

bool fits_in(Op user, std::int32_t word, bool wide) {
  return is_immediate(word) || (!wide && is_sum(user) && word > -4096 && word < 4096) ||
         (is_sum(user) && is_immediate(-std::int64_t{word})) ||
         (user == Op::bit_and && is_power_of_two(std::int64_t{word} + 1));
}

bool Idioms::is_absorbable(int id, bool by_logic) const {
  const Lowered& value = lowered_[id];
  if (value.uses != 1 || value.last_use == size_) return false;
  const Instruction& user = kernel_.program[value.last_use];
  if (!is_sum(user.op) && !(by_logic && is_bitwise(user.op))) return false;
  const int other = user.a == id ? user.b : user.a;
  // An instruction holds either a number or a shift.
  const bool holds_number =
      lowered_[other].literal &&
      (is_wide(value.word) ||
       fits_in(user.op, static_cast<std::int32_t>(ranges_[other].low), false));
  return !holds_number && is_wide(lowered_[value.last_use].work) == is_wide(value.word);
}

bool Idioms::is_plain_shift(int id) const {
  const auto [op, a, b, c, immediate] = kernel_.program[id];
  if (op != Op::shift_left && op != Op::shift_right && op != Op::multiply) return false;
  return !is_wide(lowered_[id].work) && lowered_[b].literal &&
         (op != Op::multiply || is_power_of_two(ranges_[b].low));
}

std::vector<int> Idioms::words_alive(const TableLayout& layout) const {
  std::vector<int> until(size_);
  std::vector<int> open;
  for (int id = 0; id < size_; ++id) {
    until[id] = lowered_[id].last_use;
    if (kernel_.program[id].op == Op::loop) open.push_back(id);
    if (kernel_.program[id].op != Op::end) continue;
    // What a loop uses from outside lives through all of it.
    for (int v = 0; v < open.back(); ++v) until[v] = until[v] > open.back() ? id : until[v];
    until[open.back()] = id;
    open.pop_back();
  }
  std::vector<int> alive(size_ + 1);
  alive[0] = (kernel_.outputs.size() > 1 ? static_cast<int>(kernel_.outputs.size()) : 0) +
             (layout.records.empty() ? 0 : 1) + (kernel_.is_classifier() ? 1 : 0);
  for (int id = 0; id < size_; ++id) {
    if (!lowered_[id].live || lowered_[id].literal || until[id] < id ||
        kernel_.program[id].op == Op::get)
      continue;
    alive[id] += words(lowered_[id].word);
    alive[std::max(until[id], lowered_[id].last_use)] -= words(lowered_[id].word);
  }
  for (int id = 0; id < size_; ++id) alive[id + 1] += alive[id];
  return alive;
}

std::optional<std::int64_t> Idioms::literal_beside(int id, Op op) const {
  const Lowered& value = lowered_[id];
  if (value.uses != 1 || value.last_use == size_ || is_wide(value.work)) return std::nullopt;
  const Instruction& user = kernel_.program[value.last_use];
  const int other = user.a == id ? user.b : user.a;
  if (user.op != op || !lowered_[other].literal) return std::nullopt;
  return ranges_[other].low;
}

bool Idioms::is_masked(int id) const {
  return is_power_of_two(literal_beside(id, Op::bit_and).value_or(-1) + 1);
}

bool Idioms::begins_saturation(int id) const {
  const auto [op, a, b, c, immediate] = kernel_.program[id];
  const auto second = literal_beside(id, op == Op::max ? Op::min : Op::max);
  if (!second || !lowered_[b].literal || lowered_[id].work != Word::i32) return false;
  const auto [low, high] = std::minmax({ranges_[b].low, *second});
  return is_power_of_two(high + 1) && (low == 0 || low == -high - 1);
}

bool Idioms::is_read_once(int table) const {
  return std::ranges::count_if(kernel_.program, [&](const Instruction& instruction) {
           return instruction.op == Op::read && instruction.immediate == table;
         }) == 1;
}

}  // namespace bitbudget::exporting
