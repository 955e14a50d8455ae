#include <fmt/format.h>

#include <bitbudget/design.hpp>
#include <bitbudget/footprint.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "design/format.hpp"

namespace bitbudget {
namespace {

using Json = nlohmann::ordered_json;

std::string text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A whole number prints without a fraction.
Json number(double value) {
  if (value == std::trunc(value) && std::abs(value) < 0x1p53) {
    return static_cast<std::int64_t>(value);
  }
  return value;
}

Json numbers(const std::vector<double>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(number(value));
  return list;
}

Json identity(const Design& design) {
  Json parameters = Json::object();
  for (const auto& [name, value] : design.parameters) {
    const double* amount = std::get_if<double>(&value);
    parameters[name] = amount != nullptr ? number(*amount) : Json(std::get<std::string>(value));
  }
  return {{"name", design.name}, {"approximator", design.approximator}, {"parameters", parameters}};
}

void add_accuracy(Json& object, const Accuracy& accuracy) {
  object["error"] = numbers(accuracy.error);
  Json& worst = object["worst_input"] = Json::array();
  for (const std::vector<double>& input : accuracy.worst_input) worst.push_back(numbers(input));
  object["checked"] = accuracy.exhaustive ? "exhaustive" : "sampled";
}

Json port_json(const Port& port) {
  return {{"name", port.name},
          {"type", port.type.name()},
          {"step", number(port.step)},
          {"zero", number(port.zero)}};
}

std::string entry(const KernelInput& input, std::size_t /*position*/) {
  Json object = port_json(input);
  object["range"] = numbers({input.range.low, input.range.high});
  object["wraps"] = input.wraps;
  object["code_bits"] = input.code_bits;
  return text(object);
}

std::string entry(const KernelOutput& output, std::size_t /*position*/) {
  Json object = port_json(output);
  object["value"] = output.value;
  object["fraction_bits"] = output.fraction_bits;
  return text(object);
}

std::string entry(const Table& table, std::size_t /*position*/) {
  return fmt::format(R"({{"name":{},"meaning":{},"bits":{},"packed":{},{}"values":[{}]}})",
                     text(table.name), text(table.meaning), table.bits, table.packed, "\n     ",
                     fmt::join(table.values, ","));
}

std::string entry(const Instruction& instruction, std::size_t position) {
  std::vector<std::int64_t> arguments{instruction.a, instruction.b, instruction.c};
  arguments.resize(operand_count(instruction.op));
  if (has_immediate(instruction.op)) arguments.push_back(instruction.immediate);
  return fmt::format(R"([{},"{}"{}{}])", position, op_names[static_cast<int>(instruction.op)],
                     arguments.empty() ? "" : ",", fmt::join(arguments, ","));
}

template <class Item>
std::string list(std::string_view key, const std::vector<Item>& items) {
  std::string lines;
  for (std::size_t i = 0; i < items.size(); ++i) {
    lines += i == 0 ? "\n    " : ",\n    ";
    lines += entry(items[i], i);
  }
  return fmt::format(",\n  \"{}\": [{}\n  ]", key, lines);
}

}  // namespace

std::string save_design(const Design& design) {
  Json head = identity(design);
  // As pairs, because a JSON object need not keep its order.
  Json pairs = Json::array();
  for (const auto& item : head["parameters"].items()) {
    pairs.push_back(Json::array({item.key(), item.value()}));
  }
  head["parameters"] = pairs;
  add_accuracy(head, design.accuracy);
  std::string json = fmt::format("{{\n  \"format\": {}", design_format);
  for (const auto& item : head.items()) {
    json += fmt::format(",\n  \"{}\": {}", item.key(), text(item.value()));
  }
  const Kernel& kernel = design.proven.kernel;
  return json + list("inputs", kernel.inputs) + list("outputs", kernel.outputs) +
         list("tables", kernel.tables) + list("program", kernel.program) + "\n}\n";
}

std::string summary_json(const Design& design) {
  const Footprint size = footprint(design.proven);
  Json summary = identity(design);
  summary["bits"] = number(size.table_bits());
  summary["flash"] = number(std::ceil(size.flash_bytes()));
  summary["instructions"] = number(std::ceil(size.instructions));
  add_accuracy(summary, design.accuracy);
  return text(summary);
}

}  // namespace bitbudget
