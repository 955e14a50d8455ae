#include "export/c_ports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernel/semantics.hpp"

namespace bitbudget::exporting {
namespace {

// GCC underrates the size of float code, and would copy it into every call.
constexpr const char* never_inline = "#ifdef __GNUC__\n__attribute__((noinline))\n#endif\n";

std::int64_t last_code(const KernelInput& input) {
  return (std::int64_t{1} << input.code_bits) - 1;
}

std::string power_of_two(int exponent, PortType type) {
  return float_literal(std::ldexp(1.0, exponent), type);
}

/// Splits t exactly into two 32-bit conversions; one to 64 bits would call a library.
std::string split(PortType type) {
  return fmt::format(R"(  const int32_t upper = (int32_t)(t * {1});
  const {0} rest = t - ({0})upper * {2}; /* Exact, fused or not. */
)",
                     type_name(type), power_of_two(-31, type), power_of_two(31, type));
}

std::string clamping(const KernelInput& input) {
  const std::string guards = fmt::format(
      "  if (!(t > {})) return 0;\n  if (!(t < {})) return {};\n", float_literal(0, input.type),
      power_of_two(input.code_bits, input.type), last_code(input));
  if (input.code_bits <= 32) {
    return guards + fmt::format("  return ({})t;\n", type_name(code_word(input)));
  }
  return guards + split(input.type) + "  return (int64_t)upper * 2147483648 + (int32_t)rest;\n";
}

std::string wrapping(const KernelInput& input) {
  const PortType type = input.type;
  // With a floating-point unit the square is cheaper than a second comparison; without, dearer.
  const std::string small = type.bits == 32
                                ? fmt::format("t * t < {}", power_of_two(124, type))
                                : fmt::format("t > -{0} && t < {0}", power_of_two(62, type));
  return fmt::format(R"(  if (!({})) return 0;
{}  int32_t lower = (int32_t)rest;
  if (({})lower > rest) --lower;
  return ({})({} & 0x{:x});
)",
                     small, split(type), type_name(type), type_name(code_word(input)),
                     input.code_bits < 32 ? "lower" : "((int64_t)upper * 2147483648 + lower)",
                     last_code(input));
}

}  // namespace

Word code_word(const KernelInput& input) { return word_for({0, last_code(input)}); }

PortPrinter::PortPrinter(const Kernel& kernel, Names& names) : kernel_(kernel), names_(names) {
  if (kernel.is_classifier()) features_ = names.local("features");
  for (const Port& port : kernel.inputs) inputs_.push_back(names.local(port.name));
  for (const Port& port : kernel.outputs) outputs_.push_back(names.local(port.name));
}

std::string PortPrinter::input_list() const {
  std::string list;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    list +=
        fmt::format("{}{} {}", i == 0 ? "" : ", ", type_name(kernel_.inputs[i].type), inputs_[i]);
  }
  return list;
}

std::string PortPrinter::signature(const std::string& function) const {
  if (kernel_.is_classifier()) {
    std::string list = fmt::format("const {} {}[{}]", type_name(kernel_.features.type), features_,
                                   kernel_.features.entries.size());
    for (std::size_t o = 1; o < outputs_.size(); ++o) {
      const KernelOutput& output = kernel_.outputs[o];
      list += fmt::format(", {} {}[{}]", type_name(output.type), outputs_[o],
                          std::max<std::int64_t>(1, array_size(kernel_, output)));
    }
    return fmt::format("int {}({})", function, list);
  }
  std::string list = input_list();
  const bool returns = outputs_.size() == 1;
  for (std::size_t o = 0; !returns && o < outputs_.size(); ++o) {
    list += fmt::format("{}{} *{}", list.empty() ? "" : ", ", type_name(kernel_.outputs[o].type),
                        outputs_[o]);
  }
  return fmt::format("{} {}({})", returns ? type_name(kernel_.outputs[0].type) : "void", function,
                     list.empty() ? "void" : list);
}

std::string PortPrinter::outside(const std::string& function) const {
  std::string body;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const KernelInput& input = kernel_.inputs[i];
    std::string tests;
    if (!input.wraps && input.type.is_integer()) {
      // Compilers warn of a comparison that the type alone decides.
      const CodeRange all = input.type.holder().codes();
      const auto test = [&](char sign, double end, int answer) {
        tests += fmt::format("  if ({} {} {}{}) return {};\n", inputs_[i], sign,
                             integer_literal(std::llround(end)), all.low == 0 ? "u" : "", answer);
      };
      if (input.range.low > static_cast<double>(all.low)) test('<', input.range.low, -1);
      if (input.range.high < static_cast<double>(all.high)) test('>', input.range.high, 1);
    } else if (!input.wraps) {
      tests = fmt::format("  if (!({0} >= {1})) return -1;\n  if ({0} > {2}) return 1;\n",
                          inputs_[i], float_literal(input.range.low, input.type),
                          float_literal(input.range.high, input.type));
    }
    body += tests.empty() ? fmt::format("  (void){};\n", inputs_[i]) : tests;
  }
  return fmt::format("static inline int {}_outside({}) {{\n{}  return 0;\n}}\n", function,
                     inputs_.empty() ? "void" : input_list(), body);
}

std::string PortPrinter::requirements() const {
  const auto is_double = [](const Port& port) {
    return !port.type.is_integer() && port.type.bits == 64;
  };
  if (std::ranges::none_of(kernel_.inputs, is_double) &&
      std::ranges::none_of(kernel_.outputs, is_double)) {
    return "";
  }
  return R"(#include <float.h>
#if DBL_MANT_DIG != 53
#error "An f64 port needs a 64-bit double, which this compiler lacks. Use f32 ports."
#endif
)";
}

std::string PortPrinter::code(std::size_t index) {
  const KernelInput& input = kernel_.inputs[index];
  const PortType type = input.type;
  const std::string kind =
      fmt::format("{}_{}_to_{}_bits", input.wraps ? "wrap" : "clamp", type.name(), input.code_bits);
  std::string& name = helpers_[kind];
  if (name.empty()) {
    name = names_.global(kind);
    if (shares_conversion(kernel_, input)) definitions_ += never_inline;
    definitions_ += fmt::format(R"(static {0} {1}({2} x, {2} low, {2} scale) {{
  const {2} offset = x - low;
  const {2} t = offset * scale;
{3}}}

)",
                                type_name(code_word(input)), name, type_name(type),
                                input.wraps ? wrapping(input) : clamping(input));
  }
  return fmt::format("{}({}, {}, {})", name, inputs_[index], float_literal(input.range.low, type),
                     float_literal(std::ldexp(1.0, input.code_bits) / input.range.width(), type));
}

std::string PortPrinter::feature_code(const std::string& feature, const std::string& exponent) {
  std::string& name = helpers_["feature_code"];
  if (name.empty()) {
    name = names_.global("feature_code");
    definitions_ += fmt::format(R"({0}static int32_t {1}(float x, int32_t exponent) {{
  const union {{ uint32_t bits; float value; }} power = {{(uint32_t)(exponent + 127) << 23}};
  const float t = x * power.value;
  if (!(t > -{2}.0f)) return -{2};
  return t < {2}.0f ? (int32_t)t : {2};
}}

)",
                                never_inline, name, max_feature_code);
  }
  return fmt::format("{}({}, {})", name, feature, exponent);
}

std::string PortPrinter::array_result(std::size_t index, const std::string& array) {
  const KernelOutput& output = kernel_.outputs[index];
  return fmt::format("for (int32_t {0} = 0; {0} < {1}; ++{0}) {2}[{0}] = ({3}){4}[{0}];",
                     names_.local("entry"), array_size(kernel_, output), outputs_[index],
                     type_name(output.type), array);
}

std::string PortPrinter::result(std::size_t index, const std::string& value, Word word) const {
  const KernelOutput& output = kernel_.outputs[index];
  if (kernel_.is_classifier() && index == 0) return fmt::format("return (int){};", value);
  const std::string type = type_name(output.type);
  std::string text = type == type_name(word) ? value : fmt::format("({}){}", type, value);
  if (!output.type.is_integer() && output.fraction_bits != 0) {
    text += fmt::format(" * {}", power_of_two(-output.fraction_bits, output.type));
  }
  return outputs_.size() == 1 ? fmt::format("return {};", text)
                              : fmt::format("*{} = {};", outputs_[index], text);
}

}  // namespace bitbudget::exporting
