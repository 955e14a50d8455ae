#include "export/features.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "export/idioms.hpp"

namespace bitbudget::exporting {
namespace {

constexpr int scratch_registers = 4;  // r0 to r3 need no saving.
constexpr int low_registers = 7;      // Beyond them, instructions take four bytes.
constexpr int free_registers = 11;
constexpr int short_operations = 100;

/// The parts of libgcc that the linker takes in, each as a whole.
struct Library {
  bool add_f64 = false;  // Also converts integers to double.
  bool multiply_f64 = false;
  bool read_f64 = false;  // Comparisons, and conversions to integers.
  bool wide_to_f32 = false;
  bool wide_divide = false;

  [[nodiscard]] double bytes() const {
    return (add_f64 ? 892 : 0) + (multiply_f64 ? 600 : 0) + (read_f64 ? 420 : 0) +
           (wide_to_f32 ? 544 : 0) + (wide_divide ? 940 : 0);
  }
};

class Counter {
 public:
  Counter(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
          const TableLayout& layout)
      : kernel_(proven.kernel),
        ranges_(proven.ranges),
        lowered_(lowered),
        layout_(layout),
        idioms_(proven, lowered),
        size_(static_cast<int>(lowered.size())) {}

  Features count() && {
    pressure_ = idioms_.words_alive(layout_);
    int peak = 0;
    int operations = 0;
    for (int id = 0; id < size_; ++id) {
      if (!is_computed(id)) continue;
      instruction(id);
      ++operations;
      peak = std::max(peak, pressure_[id]);
      const int size = words(lowered_[id].work);
      if (pressure_[id] > low_registers) add(Feature::high_register, size);
      const int spilled = pressure_[id] - free_registers;
      if (spilled > 0) add(Feature::spilled_use, size * spilled / (spilled + 4.0));
    }
    add(Feature::function);
    add(Feature::saves_registers, peak >= scratch_registers ? 1 : 0);
    add(Feature::saved_register, std::clamp(peak, 2, free_registers) - 2);
    add(Feature::spilled_word, std::max(0, peak - free_registers));
    if (!layout_.records.empty()) add(Feature::tables);
    if (layout_.stream_bytes > 0) add(Feature::decoder);
    outputs();
    if (operations <= short_operations && peak <= free_registers && library_.bytes() == 0 &&
        kernel_.inputs.size() == 1 && kernel_.outputs.size() == 1) {
      const bool loops = features_.written[static_cast<std::size_t>(Feature::loop)] > 0;
      features_.kind = loops ? Kind::short_with_loops : Kind::short_and_straight;
    }
    features_.library_bytes = library_.bytes();
    features_.stack_bytes += stack_frames(peak);
    return features_;
  }

 private:
  [[nodiscard]] bool is_computed(int id) const {
    return lowered_[id].live && !lowered_[id].literal;
  }

  void add(Feature feature, double times = 1) {
    features_.written[static_cast<std::size_t>(feature)] += times;
    add_runs(feature, times);
  }
  void add_runs(Feature feature, double times) {
    features_.executed[static_cast<std::size_t>(feature)] += times * runs_.back();
  }

  /// Whether this has not been counted since the innermost loop began or ended.
  bool is_new(Feature feature, std::int64_t first, std::int64_t second = 0) {
    const std::tuple key(feature, first, second);
    if (std::ranges::find(recent_, key) != recent_.end()) return false;
    if (recent_.size() == 16) recent_.erase(recent_.begin());
    recent_.push_back(key);
    return true;
  }

  [[nodiscard]] double stack_frames(int peak) const {
    const double calls = (layout_.stream_bytes > 0 ? 24 : 0) + (library_.bytes() > 0 ? 80 : 0);
    const double loops = features_.written[static_cast<std::size_t>(Feature::loop)];
    // Where registers run out, the compiler keeps more values than the program names.
    const double spills = peak + loops > low_registers ? 4 * peak + 8 * loops : 0;
    return std::min(40, 8 + 8 * peak) + spills + calls;
  }

  void load_word(std::int32_t value) {
    if (!is_new(Feature::repeated_literal, value)) return add(Feature::repeated_literal);
    add(value >= 0 && value < 256                                ? Feature::byte_literal
        : is_immediate(value) || (value >= 0 && value < 1 << 16) ? Feature::short_literal
                                                                 : Feature::pooled_literal);
  }

  /// What it takes to have an operand ready, in the width that the operation works in.
  void operand(int id, Op user, bool wide, bool may_be_immediate) {
    if (!lowered_[id].literal) {
      if (wide && !is_wide(lowered_[id].word)) add(Feature::widen);
      return;
    }
    const std::int64_t value = ranges_[id].low;
    const auto half = [&](std::int32_t word) {
      if (!may_be_immediate || !fits_in(user, word, wide)) {
        load_word(word);
      } else if (word < 0 || word > 255 || is_bitwise(user)) {
        add(Feature::long_immediate);
      }
    };
    half(static_cast<std::int32_t>(value));
    if (wide) half(static_cast<std::int32_t>(value >> 32));
  }

  /// A user absorbs only one of its operands.
  bool is_absorbed(int id, bool by_logic) {
    return idioms_.is_absorbable(id, by_logic) && is_new(Feature::fused_add, lowered_[id].last_use);
  }

  void multiply(int id, int a, int b) {
    if (lowered_[a].literal) std::swap(a, b);
    const bool wide = is_wide(lowered_[id].work);
    if (lowered_[b].literal && is_power_of_two(ranges_[b].low)) return shift(id, a, b);
    const bool long_multiply = lowered_[id].work == Word::u64 ||
                               (lowered_[a].word == Word::i32 && lowered_[b].word == Word::i32);
    add(!wide           ? Feature::multiply
        : long_multiply ? Feature::long_multiply
                        : Feature::wide_multiply);
    if (lowered_[b].literal) add(Feature::literal_multiply, words(lowered_[id].work));
    if ((!wide || long_multiply) && is_absorbed(id, false)) absorbed_sum_ = lowered_[id].last_use;
    for (const int factor : {a, b}) operand(factor, Op::multiply, wide && !long_multiply, false);
  }

  void shift(int id, int a, int b) {
    const bool wide = is_wide(lowered_[id].work);
    operand(a, Op::shift_left, wide, false);
    if (!lowered_[b].literal)
      return add(wide ? Feature::wide_variable_shift : Feature::variable_shift);
    const bool down = kernel_.program[id].op == Op::shift_right;
    if (wide && down && ranges_[b].low >= 32) {
      add(Feature::high_word);
      if (ranges_[b].low == 32) return;
    } else if (wide) {
      return add(is_wide(lowered_[id].word) ? Feature::wide_shift : Feature::narrowing_shift);
    }
    if (down && idioms_.is_masked(id)) return add(Feature::bit_field);
    if (is_absorbed(id, true)) {
      // The compiler may move the factor outward, where nothing absorbs it.
      if (kernel_.program[a].op == Op::shift_right && !down) add(Feature::scaled_product);
      return add(Feature::fused_shift);
    }
    add(idioms_.is_plain_shift(a) && lowered_[a].uses == 1 ? Feature::second_shift
                                                           : Feature::shift);
  }

  void read(int id, int table, int index) {
    const Placement& placement = layout_.placements[table];
    const Record& record = layout_.records[placement.record];
    if (record.packed) {
      const int loads = (kernel_.tables[table].bits + window_bits - 1) / window_bits;
      add(Feature::packed_entry);
      add(Feature::long_packed_entry, loads - 1);
      const bool shared = idioms_.is_read_once(table);
      if (!shared || is_new(Feature::window, index, record.start + placement.window)) {
        const bool alone = layout_.records.size() == 1 && record.tables.size() == 1;
        add(!shared ? Feature::window : alone ? Feature::only_window : Feature::inlined_window);
        if (pressure_[id] > low_registers) add(Feature::crowded_window);
      }
      return;
    }
    add(Feature::entry, words(lowered_[id].word));
    if (!is_new(Feature::row, index, placement.record)) return;
    add(Feature::row);
    if (kernel_.program[index].op == Op::loop) add(Feature::indexed_entry);
    if (placement.record > 0 || record.tables.size() > 1) add(Feature::offset_row);
    if (!is_power_of_two(record.bits)) add(Feature::uneven_row);
  }

  void float_input(const KernelInput& input) {
    const bool single = input.type.bits == 32;
    add(single ? Feature::f32_input : Feature::f64_input);
    if (shares_conversion(kernel_, input)) add(Feature::conversion_call);
    const auto of_helper = [&](Feature feature) {
      const std::tuple key(feature, input.code_bits, input.wraps);
      if (std::ranges::find(helpers_, key) != helpers_.end()) return add_runs(feature, 1);
      helpers_.push_back(key);
      add(feature);
    };
    of_helper(input.wraps ? (single ? Feature::f32_wrap : Feature::f64_wrap)
                          : (single ? Feature::f32_clamp : Feature::f64_clamp));
    const bool long_code = input.code_bits > (input.wraps ? 31 : 32);
    if (long_code) of_helper(single ? Feature::f32_long_code : Feature::f64_long_code);
    if (single) return;
    // The library normalizes a subnormal factor bit by bit.
    if (std::abs(input.range.low) < 1e-290)
      add(Feature::f64_subnormal, input.wraps || long_code ? 2 : 1);
    library_.multiply_f64 = library_.read_f64 = library_.add_f64 = true;
  }

  void feature_entry(int index, int exponent) {
    add(Feature::feature_entry);
    operand(index, Op::add, false, true);
    if (kernel_.features.type.is_integer()) return;
    add(Feature::f32_feature);
    operand(exponent, Op::feature, false, false);
    add_runs(Feature::f32_feature_code, 1);
    features_.written[static_cast<std::size_t>(Feature::f32_feature_code)] = 1;
  }

  void array_output(std::int64_t entries) {
    add(Feature::loop);
    add(Feature::copied_entry);
    add_runs(Feature::copied_entry, static_cast<double>(entries - 1));
    add_runs(Feature::iteration, static_cast<double>(entries));
  }

  void outputs() {
    int arguments = 0;
    for (const KernelInput& input : kernel_.inputs) arguments += input.type.is_integer() ? 1 : 0;
    for (const KernelOutput& output : kernel_.outputs) {
      const bool wide = is_wide(lowered_[output.value].word);
      operand(output.value, Op::set, wide, false);
      if (const std::int64_t entries = array_size(kernel_, output)) array_output(entries);
      if (kernel_.outputs.size() > 1) {
        add(Feature::output_pointer);
        ++arguments;
      } else if (output.type.holder().bits < 32 &&
                 !(idioms_.is_plain_shift(output.value) &&
                   kernel_.program[output.value].op == Op::shift_right)) {
        add(Feature::narrow_output);
      }
      if (output.type.is_integer()) continue;
      if (output.type.bits == 64) {
        add(Feature::f64_output);
        library_.add_f64 = library_.multiply_f64 = true;
      } else {
        add(wide ? Feature::f32_wide_output : Feature::f32_output);
        library_.wide_to_f32 |= wide;
      }
    }
    add(Feature::stack_argument, std::max(0, arguments - scratch_registers));
  }

  void instruction(int id) {
    const Instruction& instruction = kernel_.program[id];
    const auto [op, a, b, c, immediate] = instruction;
    const Lowered& lowered = lowered_[id];
    const bool wide = is_wide(lowered.work);
    const auto simple = [&](Feature narrow_feature, Feature wide_feature, bool immediates) {
      add(wide ? wide_feature : narrow_feature);
      for_each_operand(instruction,
                       [&](int used) { operand(used, instruction.op, wide, immediates); });
    };
    switch (op) {
      case Op::input:
        if (!kernel_.inputs[immediate].type.is_integer()) float_input(kernel_.inputs[immediate]);
        return;
      case Op::feature:
        return feature_entry(a, b);
      case Op::read:
        return read(id, static_cast<int>(immediate), a);
      case Op::read_bits:
        return simple(Feature::field, Feature::field, false);
      case Op::add:
      case Op::subtract:
        if (absorbed_sum_ == id) return simple(Feature::fused_add, Feature::wide_add, true);
        if (!wide && lowered_[a].literal && ranges_[a].low == 0) return add(Feature::negation);
        return simple(Feature::add, Feature::wide_add, true);
      case Op::multiply:
        return multiply(id, a, b);
      case Op::divide:
        library_.wide_divide |= wide;
        return simple(Feature::divide, Feature::wide_divide, false);
      case Op::shift_left:
      case Op::shift_right:
        return shift(id, a, b);
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
        return simple(Feature::logic, Feature::wide_logic, true);
      case Op::abs:
        return simple(Feature::abs, Feature::wide_abs, true);
      case Op::min:
      case Op::max:
        if (id == saturated_) return;
        if (idioms_.begins_saturation(id)) {
          saturated_ = lowered.last_use;
          return add(kernel_.program[a].op == Op::input ? Feature::input_saturation
                                                        : Feature::saturation);
        }
        return simple(lowered_[b].literal ? Feature::literal_limit : Feature::extreme,
                      Feature::wide_extreme, true);
      case Op::less: {
        const Instruction* user =
            lowered.last_use < size_ ? &kernel_.program[lowered.last_use] : nullptr;
        const bool tested = lowered.uses == 1 && user != nullptr && user->a == id &&
                            (user->op == Op::select || user->op == Op::exit_if);
        if (!tested) add(Feature::flag);
        return simple(Feature::compare, Feature::wide_compare, true);
      }
      case Op::select:
        if (kernel_.program[a].op != Op::less || lowered_[a].uses > 1) add(Feature::compare);
        return simple(Feature::select, Feature::wide_select, false);
      case Op::variable:
        add(Feature::variable, words(lowered.word));
        return operand(a, op, wide, false);
      case Op::set:
        add(Feature::set);
        if (is_wide(lowered_[a].word)) add(Feature::wide_carry);
        return operand(b, op, is_wide(lowered_[a].word), false);
      case Op::scratch: {
        const double cleared = static_cast<double>(immediate) * words(lowered.word);
        features_.stack_bytes += 4 * cleared + 8;
        add(Feature::scratch, words(lowered.word));
        return add_runs(Feature::cleared_word, cleared);
      }
      case Op::store:
        operand(c, op, is_wide(lowered_[a].word), false);
        [[fallthrough]];
      case Op::load:
        return add(Feature::scratch_access, words(lowered_[a].word));
      case Op::loop:
        add(Feature::loop);
        if (immediate <= 4) add(Feature::short_loop);
        runs_.push_back(runs_.back() * static_cast<double>(immediate));
        recent_.clear();
        if (runs_.size() > 2) add_runs(Feature::nested_iteration, 1);
        return add_runs(Feature::iteration, 1);
      case Op::exit_if:
        if (is_new(Feature::leaving_iteration, 0) && runs_.back() > 4)
          add(Feature::leaving_iteration);
        return add(Feature::exit);
      case Op::end:
        recent_.clear();
        return runs_.pop_back();
      default:
        return;
    }
  }

  const Kernel& kernel_;
  const std::vector<CodeRange>& ranges_;
  const std::vector<Lowered>& lowered_;
  const TableLayout& layout_;
  Idioms idioms_;
  int size_;
  Features features_;
  Library library_;
  std::vector<int> pressure_;
  std::vector<double> runs_{1};  // Of each open loop's body.
  std::vector<std::tuple<Feature, std::int64_t, std::int64_t>> recent_;
  std::vector<std::tuple<Feature, int, bool>> helpers_;
  int absorbed_sum_ = -1;
  int saturated_ = -1;
};

}  // namespace

Features count_features(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                        const TableLayout& layout) {
  return Counter(proven, lowered, layout).count();
}

}  // namespace bitbudget::exporting
