#include "problem/output_stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>

namespace bitbudget {
namespace {

constexpr double kLargestValue = 0x1p61;

std::int64_t whole(double value) {
  return std::llround(std::clamp(value, -kLargestValue, kLargestValue));
}

int top_bit(const Channel& channel) {
  return std::ilogb(std::max({-channel.span.low, channel.span.high, 1e-30}));
}

/// A float holds 24 bits, and converting from more than 32 would take a library routine. Only a
/// relative limit needs more.
int surplus_bits(const OutputStage& stage, int fraction_bits) {
  int kept = 29 - top_bit(stage.channel);
  if (stage.finest_error > 0) kept = std::max(kept, 3 - std::ilogb(stage.finest_error));
  return std::clamp(fraction_bits - kept, 0, 62);
}

std::int32_t append(Kernel& kernel, const Instruction& instruction) {
  kernel.program.push_back(instruction);
  return static_cast<std::int32_t>(kernel.program.size() - 1);
}

std::int32_t constant(Kernel& kernel, std::int64_t value) {
  return append(kernel, {.immediate = value});
}

}  // namespace

void OutputStage::write(const Fixed& result, std::span<const Reflection> reflections,
                        Builder& builder) const {
  const Port& port = channel.port;
  Value value = result.value;
  int fraction_bits = 0;
  bool fits_a_word = false;
  if (port.type.is_integer()) {
    // A value of 62 bits or fewer that is shifted further than this rounds to zero.
    const int shift = std::min(result.fraction_bits, 62);
    const Value half = shift > 0 && !result.holds_half ? std::int64_t{1} << (shift - 1) : 0;
    value = scaled(value + half, -shift);
  } else {
    const int surplus = port.type.bits == 32 ? surplus_bits(*this, result.fraction_bits) : 0;
    fraction_bits = result.fraction_bits - surplus;
    // A bound, or a mirror's level, must not be rounded as coarsely as a small table may be.
    const auto is_whole = [&](double level) {
      return std::ldexp(level, fraction_bits) == std::round(std::ldexp(level, fraction_bits));
    };
    const bool levels_fit = (!bounds || (is_whole(bounds->low) && is_whole(bounds->high))) &&
                            std::ranges::all_of(reflections, is_whole, &Reflection::sum);
    if (!levels_fit && finest_error > 0)
      fraction_bits = std::max(fraction_bits, 3 - std::ilogb(finest_error));
    value = scaled(value, fraction_bits - result.fraction_bits);
    fits_a_word = surplus > 0 && top_bit(channel) + fraction_bits <= 29;
  }
  for (std::size_t i = 0; i < reflections.size(); ++i) {
    // sum - y is ~y + sum + 1, which takes no branch.
    const Value below = reflections[i].below;
    const std::int64_t sum = whole(std::ldexp(reflections[i].sum, fraction_bits));
    value =
        sum == 0
            ? (value ^ below) - below
            : (value ^ below) +
                  (below & builder.number(fmt::format("{}_mirror{}", port.name, i + 1),
                                          "one more than the sum of a result and its mirror image",
                                          sum + 1));
  }
  if (fits_a_word) value = clamp(value, INT32_MIN, INT32_MAX);
  if (bounds) {
    const std::int64_t low = whole(std::ceil(std::ldexp(bounds->low, fraction_bits)));
    const std::int64_t high = whole(std::floor(std::ldexp(bounds->high, fraction_bits)));
    if (low > high) throw KernelError("its results are too coarse for the bounds");
    value = clamp(value, low, high);
  }
  builder.output({port, -1, fraction_bits}, value);
}

void OutputStage::patch(Kernel& kernel, std::size_t port, std::int32_t code) const {
  KernelOutput& output = kernel.outputs[port];
  for (std::size_t i = 0; i < channel.exact.size(); ++i) {
    const auto [at, wanted] = channel.exact[i];
    if (run(kernel, {{exact_arguments[i]}})[port][0] == wanted) continue;
    int more_bits = 0;
    while (std::fmod(std::ldexp(wanted, output.fraction_bits + more_bits), 1) != 0) ++more_bits;
    if (more_bits > 0) {
      output.fraction_bits += more_bits;
      if (top_bit(channel) + output.fraction_bits > 60)
        throw KernelError("an exact point needs more than 62 bits");
      output.value = append(kernel, {Op::shift_left, output.value, constant(kernel, more_bits)});
    }
    const std::int64_t value = whole(std::ldexp(wanted, output.fraction_bits));
    kernel.tables.push_back({fmt::format("{}_exact{}", output.name, i + 1),
                             "the result at an exact point",
                             {value},
                             bits_needed({value, value})});
    const std::int32_t entry = append(
        kernel,
        {.op = Op::read, .a = constant(kernel, 0), .immediate = std::ssize(kernel.tables) - 1});
    const std::int32_t elsewhere =
        at == 0 ? code : append(kernel, {Op::bit_xor, code, constant(kernel, at)});
    output.value = append(kernel, {Op::select, elsewhere, output.value, entry});
  }
}

}  // namespace bitbudget
