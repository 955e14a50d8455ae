#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitbudget/design.hpp>
#include <bitbudget/error.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "base/input_file.hpp"
#include "design/format.hpp"
#include "kernel/limits.hpp"

namespace bitbudget {
namespace {

// Its objects find keys in logarithmic time; `ordered_json` searches them all.
using Json = nlohmann::json;

constexpr std::size_t max_bytes = std::size_t{1} << 29;
constexpr std::int64_t max_brackets_and_quotes = 1 << 20;

class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A JSON value that knows where in the file it is.
class Node {
 public:
  Node(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  void require(bool condition, std::string_view expected) const {
    if (!condition) throw Damage(fmt::format("'{}' must be {}", path_, expected));
  }

  Node operator[](const std::string& key) const {
    require(json_->is_object(), "an object");
    std::string path = path_.empty() ? key : fmt::format("{}.{}", path_, key);
    if (!json_->contains(key)) throw Damage(fmt::format("'{}' is missing", path));
    return {json_->at(key), std::move(path)};
  }

  [[nodiscard]] bool has(const std::string& key) const { return json_->contains(key); }

  [[nodiscard]] Node at(std::size_t index) const {
    return {json_->at(index), fmt::format("{}[{}]", path_, index)};
  }

  [[nodiscard]] std::size_t size() const {
    require(json_->is_array(), "a list");
    return json_->size();
  }

  template <class Read>
  [[nodiscard]] auto list(Read read) const {
    std::vector<std::invoke_result_t<Read, Node>> items;
    for (std::size_t i = 0; i < size(); ++i) items.push_back(std::invoke(read, at(i)));
    return items;
  }

  template <class Integer>
  [[nodiscard]] Integer integer() const {
    require(json_->is_number_integer(), "a whole number");
    require(json_->is_number_unsigned() ? std::in_range<Integer>(json_->get<std::uint64_t>())
                                        : std::in_range<Integer>(json_->get<std::int64_t>()),
            "of smaller magnitude");
    return json_->get<Integer>();
  }

  [[nodiscard]] double number() const {
    require(json_->is_number(), "a number");
    return json_->get<double>();
  }

  [[nodiscard]] std::vector<double> numbers() const { return list(&Node::number); }

  [[nodiscard]] bool flag() const {
    require(json_->is_boolean(), "true or false");
    return json_->get<bool>();
  }

  [[nodiscard]] std::string text() const {
    require(json_->is_string(), "a string");
    return json_->get<std::string>();
  }

  [[nodiscard]] Setting setting(std::string name) const {
    if (json_->is_string()) return {std::move(name), text()};
    return {std::move(name), number()};
  }

 private:
  const Json* json_;
  std::string path_;
};

Setting read_setting(const Node& node) {
  node.require(node.size() == 2, "[name, value]");
  return node.at(1).setting(node.at(0).text());
}

PortType read_type(const Node& node) {
  const auto type = PortType::parse(node.text());
  node.require(type.has_value(), "f32, f64, u1 to u32 or i2 to i32");
  return type.value_or(PortType{});
}

Feature read_feature(const Node& node) {
  return {node["name"].text(), node["categories"].list(&Node::text)};
}

Port read_port(const Node& node) {
  return {node["name"].text(), read_type(node["type"]), node["step"].number(),
          node["zero"].number()};
}

KernelInput read_input(const Node& node) {
  const std::vector<double> range = node["range"].numbers();
  node["range"].require(range.size() == 2, "[low, high]");
  return {read_port(node),
          {range[0], range[1]},
          node["wraps"].flag(),
          node["code_bits"].integer<int>()};
}

KernelOutput read_output(const Node& node) {
  return {read_port(node), node["value"].integer<std::int32_t>(),
          node["fraction_bits"].integer<int>()};
}

Table read_table(const Node& node) {
  return {node["name"].text(), node["meaning"].text(),
          node["values"].list(&Node::integer<std::int64_t>), node["bits"].integer<int>(),
          node["packed"].flag()};
}

Instruction read_instruction(const Node& node, std::int64_t position) {
  node.require(node.size() >= 2, "[position, operation, ...]");
  node.at(0).require(node.at(0).integer<std::int64_t>() == position, std::to_string(position));
  const auto* const name = std::ranges::find(op_names, node.at(1).text());
  node.at(1).require(name != op_names.end(), "the name of an operation");
  Instruction instruction{static_cast<Op>(name - op_names.begin())};

  const int operands = operand_count(instruction.op);
  const std::size_t size = 2 + operands + (has_immediate(instruction.op) ? 1 : 0);
  node.require(node.size() == size, fmt::format("a list of {} items", size));
  const std::array fields{&instruction.a, &instruction.b, &instruction.c};
  for (int i = 0; i < operands; ++i) *fields[i] = node.at(2 + i).integer<std::int32_t>();
  if (has_immediate(instruction.op)) {
    instruction.immediate = node.at(size - 1).integer<std::int64_t>();
  }
  return instruction;
}

Kernel read_kernel(const Node& root, const std::string& prefix) {
  std::int64_t position = 0;
  Kernel kernel{root["inputs"].list(read_input), root[prefix + "outputs"].list(read_output),
                root[prefix + "tables"].list(read_table),
                root[prefix + "program"].list(
                    [&](const Node& node) { return read_instruction(node, position++); })};
  if (root.has("features")) {
    kernel.features = {read_type(root["feature_type"]), root["features"].list(read_feature)};
    kernel.labels = root["labels"].list(&Node::text);
  }
  return kernel;
}

Accuracy read_accuracy(const Node& root) {
  const std::string checked = root["checked"].text();
  root["checked"].require(checked == "exhaustive" || checked == "sampled", "exhaustive or sampled");
  return {root["error"].numbers(), root["worst_input"].list(&Node::numbers),
          checked == "exhaustive"};
}

Confusion read_confusion(const Node& node, std::size_t labels) {
  const auto per_label = [labels](const Node& list) {
    list.require(list.size() == labels, "a list with one entry per label");
    return list;
  };
  return {node["rows"].text(), per_label(node["matrix"]).list([&](const Node& row) {
            return per_label(row).list(&Node::integer<std::int64_t>);
          })};
}

void read_classifier(const Node& root, Design& design) {
  const Kernel& kernel = design.proven.kernel;
  const std::vector<KernelOutput>& outputs = kernel.outputs;
  root["labels"].require(!kernel.labels.empty(), "a list of one label at least");
  root["outputs"].require(
      outputs.size() <= 2 && outputs[0].type.is_integer() && array_size(kernel, outputs[0]) == 0 &&
          (outputs.size() == 1 || array_size(kernel, outputs[1]) == std::ssize(kernel.labels)),
      "a label, and perhaps one probability per label");
  design.accuracy.confusions = root["confusions"].list(
      [&](const Node& node) { return read_confusion(node, kernel.labels.size()); });
  if (!root.has("transform_program")) return;
  design.transform = prove(read_kernel(root, "transform_"));
  for (const KernelOutput& output : design.transform->kernel.outputs) {
    root["transform_outputs"].require(!output.type.is_integer(), "floats");
  }
}

Design read_root(const Node& root) {
  Design design{root["name"].text(), root["approximator"].text(),
                root["parameters"].list(read_setting), prove(read_kernel(root, "")),
                read_accuracy(root)};
  design.accuracy.is_rms = root.has("metric") && root["metric"].text() == "rms";
  if (root.has("relative_error")) design.accuracy.relative_error = root["relative_error"].numbers();
  if (root.has("figures")) design.figures = root["figures"].list(read_setting);
  if (design.proven.kernel.is_classifier()) read_classifier(root, design);
  return design;
}

/// Bounds the parser's memory before it starts.
void check_size(std::string_view json) {
  const auto opens = [](char c) { return c == '[' || c == '{' || c == '"'; };
  if (json.size() > max_bytes || std::ranges::count_if(json, opens) > max_brackets_and_quotes ||
      std::ranges::count(json, ',') > limits::table_entries + max_brackets_and_quotes) {
    throw Damage("it is larger than any design");
  }
}

}  // namespace

Design parse_design(std::string_view json, const std::filesystem::path& origin) {
  const auto unusable = [&](std::string_view cause) {
    return InputError(
        fmt::format("{}: not a usable design: {}; give a NAME.json that "
                    "`bitbudget fit` wrote, or fit again",
                    origin.string(), cause));
  };
  require_text(json, origin);
  try {
    check_size(json);
    const Json document = Json::parse(json);
    if (!document.is_object()) throw Damage("it is no JSON object");
    const Node root(document, "");
    if (const int format = root["format"].integer<int>(); format != design_format) {
      throw Damage(fmt::format("it has format {}, and this version of bitbudget reads format {}",
                               format, design_format));
    }
    return read_root(root);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    // Without the library's "[json.exception...] " in front.
    throw unusable(message.substr(message.find(' ') + 1, 200));
  } catch (const Damage& error) {
    throw unusable(error.what());
  } catch (const KernelError& error) {
    throw unusable(error.what());
  }
}

Design read_design(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  std::string json;
  std::array<char, 1 << 16> block{};
  while (stream && json.size() <= max_bytes) {
    stream.read(block.data(), block.size());
    json.append(block.data(), stream.gcount());
  }
  return parse_design(json, file);
}

}  // namespace bitbudget
