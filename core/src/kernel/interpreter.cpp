#include <bit>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>

#include "kernel/machine.hpp"

namespace bitbudget {
namespace {

template <class Float>
void encode_floats(const KernelInput& input, const double* raw, std::int64_t* codes, int count) {
  const std::int64_t last = possible_codes(input).high;
  const auto end = static_cast<Float>(last + 1);
  const auto low = static_cast<Float>(input.range.low);
  const auto scale = static_cast<Float>(end / input.range.width());
  const bool wraps = input.wraps;
  for (int i = 0; i < count; ++i) {
    const Float t = (static_cast<Float>(raw[i]) - low) * scale;
    if (t >= 0 && t < end) {
      codes[i] = static_cast<std::int64_t>(t);
    } else if (wraps) {
      codes[i] = std::abs(t) < 0x1p62 ? static_cast<std::int64_t>(std::floor(t)) & last : 0;
    } else {
      codes[i] = t > 0 ? last : 0;
    }
  }
}

void encode(const KernelInput& input, const double* raw, std::int64_t* codes, int count) {
  if (!input.type.is_integer()) {
    if (input.type.bits == 32) return encode_floats<float>(input, raw, codes, count);
    return encode_floats<double>(input, raw, codes, count);
  }
  const CodeRange possible = possible_codes(input);
  const auto low = static_cast<double>(possible.low);
  const auto high = static_cast<double>(possible.high);
  for (int i = 0; i < count; ++i) {
    // In this order of arguments, NaN gives `low`.
    codes[i] = static_cast<std::int64_t>(std::min(high, std::max(low, raw[i])));
  }
}

void encode_feature(PortType type, const double* raw, std::int64_t* codes, int count) {
  if (type.is_integer()) return encode({{.type = type}}, raw, codes, count);
  for (int i = 0; i < count; ++i) {
    codes[i] = std::bit_cast<std::int64_t>(static_cast<double>(static_cast<float>(raw[i])));
  }
}

template <class Float>
void decode_as(Lanes value, int fraction_bits, double* raw, int count) {
  const Float unit = std::ldexp(Float{1}, -fraction_bits);
  for (int i = 0; i < count; ++i) raw[i] = static_cast<Float>(value[i]) * unit;
}

void decode(const KernelOutput& output, const Lanes& value, double* raw, int count) {
  if (output.type.is_integer()) return decode_as<double>(value, 0, raw, count);
  if (output.type.bits == 32) return decode_as<float>(value, output.fraction_bits, raw, count);
  decode_as<double>(value, output.fraction_bits, raw, count);
}

}  // namespace

Columns run(const Kernel& kernel, const Columns& inputs) {
  const std::size_t rows = row_count(inputs);
  if (inputs.size() != kernel.inputs.size() + kernel.features.entries.size() ||
      std::ranges::any_of(inputs, [rows](const auto& column) { return column.size() != rows; })) {
    throw KernelError("a kernel runs on one equally long column per input");
  }
  Columns outputs;
  for (const KernelOutput& output : kernel.outputs) {
    outputs.insert(outputs.end(), std::max<std::int64_t>(1, array_size(kernel, output)),
                   std::vector<double>(rows));
  }
  Machine machine(kernel);
  for (std::size_t first = 0; first < rows; first += Machine::batch) {
    const auto lanes = static_cast<int>(std::min<std::size_t>(Machine::batch, rows - first));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (kernel.is_classifier()) {
        encode_feature(kernel.features.type, &inputs[i][first], machine.codes(i), lanes);
      } else {
        encode(kernel.inputs[i], &inputs[i][first], machine.codes(i), lanes);
      }
    }
    machine.run(lanes);
    auto column = outputs.begin();
    for (const KernelOutput& output : kernel.outputs) {
      const std::int64_t entries = array_size(kernel, output);
      if (entries == 0) decode(output, machine.value(output.value), &(*column++)[first], lanes);
      for (std::int64_t i = 0; i < entries; ++i) {
        decode(output, machine.entry(output.value, i), &(*column++)[first], lanes);
      }
    }
  }
  return outputs;
}

std::int64_t input_code(const KernelInput& input, double raw) {
  std::int64_t code = 0;
  encode(input, &raw, &code, 1);
  return code;
}

}  // namespace bitbudget
