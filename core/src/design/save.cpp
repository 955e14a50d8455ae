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

Json value_json(const Setting& setting) {
  const double* amount = std::get_if<double>(&setting.value);
  if (amount == nullptr) return std::get<std::string>(setting.value);
  // JSON has no infinity, and null would not open again.
  return std::isfinite(*amount) ? number(*amount) : Json(fmt::format("{}", *amount));
}

Json by_name(const std::vector<Setting>& settings) {
  Json object = Json::object();
  for (const Setting& setting : settings) object[setting.name] = value_json(setting);
  return object;
}

/// For saving, because a JSON object need not keep its order.
Json as_pairs(const std::vector<Setting>& settings) {
  Json pairs = Json::array();
  for (const Setting& setting : settings) {
    pairs.push_back(Json::array({setting.name, value_json(setting)}));
  }
  return pairs;
}

Json identity(const Design& design, Json (*spell)(const std::vector<Setting>&)) {
  Json object = {{"name", design.name},
                 {"approximator", design.approximator},
                 {"parameters", spell(design.parameters)}};
  if (!design.figures.empty()) object["figures"] = spell(design.figures);
  if (design.proven.kernel.is_classifier()) object["labels"] = design.proven.kernel.labels;
  return object;
}

Json confusion_summary(const Confusion& confusion) {
  Json per_class = Json::array();
  for (std::size_t label = 0; label < confusion.counts.size(); ++label) {
    const std::optional<double> accuracy = confusion.class_accuracy(label);
    per_class.push_back(accuracy ? number(*accuracy) : Json());
  }
  return {{"rows", confusion.rows},
          {"error", number(confusion.error())},
          {"class_accuracy", per_class},
          {"matrix", confusion.counts}};
}

void add_accuracy(Json& object, const Accuracy& accuracy) {
  object["error"] = numbers(accuracy.error);
  if (!accuracy.relative_error.empty()) object["relative_error"] = numbers(accuracy.relative_error);
  Json& worst = object["worst_input"] = Json::array();
  for (const std::vector<double>& input : accuracy.worst_input) worst.push_back(numbers(input));
  if (accuracy.is_rms) object["metric"] = "rms";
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

std::string entry(const Feature& feature, std::size_t /*position*/) {
  return text({{"name", feature.name}, {"categories", feature.categories}});
}

std::string entry(const Confusion& confusion, std::size_t /*position*/) {
  return text({{"rows", confusion.rows}, {"matrix", confusion.counts}});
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

std::string computation(const Kernel& kernel, const std::string& prefix) {
  return list(prefix + "outputs", kernel.outputs) + list(prefix + "tables", kernel.tables) +
         list(prefix + "program", kernel.program);
}

}  // namespace

std::string save_design(const Design& design) {
  Json head = identity(design, as_pairs);
  add_accuracy(head, design.accuracy);
  std::string json = fmt::format("{{\n  \"format\": {}", design_format);
  for (const auto& item : head.items()) {
    json += fmt::format(",\n  \"{}\": {}", item.key(), text(item.value()));
  }
  const Kernel& kernel = design.proven.kernel;
  if (kernel.is_classifier()) {
    json += list("confusions", design.accuracy.confusions) +
            fmt::format(",\n  \"feature_type\": \"{}\"", kernel.features.type.name()) +
            list("features", kernel.features.entries);
  }
  json += list("inputs", kernel.inputs) + computation(kernel, "");
  if (design.transform) json += computation(design.transform->kernel, "transform_");
  return json + "\n}\n";
}

double flash_bytes(const Design& design) {
  return design.compiled ? design.compiled->flash_bytes
                         : std::ceil(footprint(design.proven).flash_bytes());
}

std::string summary_json(const Design& design) {
  const Footprint size = footprint(design.proven);
  Json summary = identity(design, by_name);
  summary["bits"] = number(size.table_bits());
  summary["flash"] = number(flash_bytes(design));
  summary["instructions"] = number(std::ceil(size.instructions));
  add_accuracy(summary, design.accuracy);
  for (const Confusion& confusion : design.accuracy.confusions) {
    summary["confusions"].push_back(confusion_summary(confusion));
  }
  return text(summary);
}

}  // namespace bitbudget
