#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <charconv>
#include <cmath>

#include "base/words.hpp"
#include "scenario/settings_node.hpp"

namespace bitbudget {
namespace {

using Node = Settings::Node;

[[noreturn]] void reject(const Node& node, std::string_view problem) {
  if (node.name.empty()) throw InputError(fmt::format("{}: {}", node.where, problem));
  throw InputError(fmt::format("{}: {}: {}", node.where, node.name, problem));
}

[[noreturn]] void reject_type(const Node& node, std::string_view expected) {
  constexpr std::array kinds{"a table",  "a list",   "a date", "true or false",
                             "a number", "a number", "text"};
  reject(node, fmt::format("expected {}, not {}", expected, kinds.at(node.value.index())));
}

Node::Pointer find(const Node& table, std::string_view key) {
  for (const Node::Pointer& child : table.children) {
    if (child->key == key) return child;
  }
  return nullptr;
}

Node::Pointer required(const Node& table, std::string_view key) {
  if (Node::Pointer child = find(table, key)) return child;
  reject(table.child(key), fmt::format("missing; add {} = ...", key));
}

std::vector<Node::Pointer> items(const Node::Pointer& node) {
  return node->is<Node::List>() ? node->children : std::vector{node};
}

double as_number(const Node& node) {
  double number = 0;
  if (node.is<long>()) {
    number = static_cast<double>(std::get<long>(node.value));
  } else if (node.is<double>()) {
    number = std::get<double>(node.value);
  } else if (node.is<std::string>()) {
    try {
      number = Formula::constant(std::get<std::string>(node.value));
    } catch (const InputError& error) {
      reject(node, fmt::format("expected a number or a formula for one: {}", error.what()));
    }
  } else {
    reject_type(node, "a number");
  }
  if (!std::isfinite(number)) reject(node, fmt::format("expected a finite number, not {}", number));
  return number;
}

long as_integer(const Node& node) {
  if (node.is<long>()) return std::get<long>(node.value);
  const double number = as_number(node);
  if (number != std::floor(number) || std::abs(number) >= 0x1p63) {
    reject(node, fmt::format("expected a whole number, not {}", number));
  }
  return static_cast<long>(number);
}

std::string as_text(const Node& node) {
  if (node.is<long>()) return std::to_string(std::get<long>(node.value));
  if (node.is<double>()) return fmt::format("{}", std::get<double>(node.value));
  if (!node.is<std::string>()) reject_type(node, "text in quotes");
  return std::get<std::string>(node.value);
}

void check_type(const Settings& table, const Node& value, Option::Type type) {
  switch (type) {
    case Option::Type::number:
      return void(as_number(value));
    case Option::Type::integer:
      return void(as_integer(value));
    case Option::Type::flag:
      return void(table.flag(value.key));
    case Option::Type::text:
    case Option::Type::path:
      return void(as_text(value));
    case Option::Type::texts:
      return void(table.texts(value.key));
    case Option::Type::tables:
      return void(table.tables(value.key));
    case Option::Type::pairs:
      return void(table.pairs(value.key));
    case Option::Type::parameter:
      if (value.is<bool>() || value.is<std::string>()) return;
      [[fallthrough]];
    case Option::Type::numbers:
      return void(table.numbers(value.key));
  }
}

/// The position in a list, or in a lone table, that `key` spells; the size if it spells none.
std::size_t position_in(const std::vector<Node::Pointer>& list, std::string_view key) {
  std::size_t position = list.size();
  const char* end = key.data() + key.size();
  return std::from_chars(key.data(), end, position).ptr == end ? position : list.size();
}

/// `node` with the value at the dotted `path` below it replaced or added.
Node assigned(Node node, std::string_view path, std::string_view value, const std::string& where) {
  const std::string_view key = trimmed(path.substr(0, path.find('.')));
  const bool last = path.find('.') == std::string_view::npos;
  const std::string_view rest = last ? std::string_view() : path.substr(path.find('.') + 1);
  Node place = node.child(key);
  place.where = where;
  place.folder.clear();
  if (key.empty()) reject(place, "a key is missing; write table.key=value");

  std::size_t position = 0;
  if (node.is<Node::List>()) {
    if (!is_digit(key[0]) && node.children.size() == 1) {
      return assigned(node, fmt::format("0.{}", path), value, where);
    }
    position = position_in(node.children, key);
    if (position >= node.children.size()) {
      reject(place, fmt::format("'{}' has {} entries; pick one by its position, as in {}.0",
                                node.name, node.children.size(), node.name));
    }
    place.name = node.name;
  } else if (!node.is<Node::Table>()) {
    reject(place, fmt::format("'{}' is a value and has no keys", node.name));
  } else if (key == "0" && !last) {
    return assigned(node, rest, value, where);
  } else {
    position = std::ranges::find(node.children, find(node, key)) - node.children.begin();
    if (position == node.children.size()) node.children.push_back(std::make_shared<Node>(place));
  }
  Node::Pointer& child = node.children[position];
  child = std::make_shared<Node>(last ? parse_toml_value(value, place)
                                      : assigned(*child, rest, value, where));
  return node;
}

}  // namespace

Settings::Settings() : node_(std::make_shared<Node>(Node{.where = "defaults"})) {}

Settings::Settings(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

Settings Settings::parse(std::string_view toml, const std::filesystem::path& origin) {
  return Settings(std::make_shared<Node>(parse_toml(toml, origin)));
}

Settings Settings::with(std::string_view assignment) const {
  const std::string origin = fmt::format("--set {}", assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(origin + ": write key=value, as in goal.max_error=1e-3");
  }
  return Settings(std::make_shared<Node>(assigned(*node_, assignment.substr(0, equals),
                                                  trimmed(assignment.substr(equals + 1)), origin)));
}

Settings Settings::without(std::string_view key) const {
  auto rest = std::make_shared<Node>(*node_);
  std::erase(rest->children, find(*node_, key));
  return Settings(rest);
}

Settings Settings::checked(std::span<const Option> options) const {
  std::vector<std::string> names;
  for (const Option& option : options) names.push_back(option.name);
  for (const Node::Pointer& child : node_->children) {
    const auto option = std::ranges::find(options, child->key, &Option::name);
    if (option == options.end()) reject(*child, "unknown key; " + suggestion(child->key, names));
    check_type(*this, *child, option->type);
  }
  auto filled = std::make_shared<Node>(*node_);
  for (const Option& option : options) {
    if (option.fallback.empty() || has(option.name)) continue;
    filled->children.push_back(
        std::make_shared<Node>(parse_toml_value(option.fallback, node_->child(option.name))));
  }
  return Settings(filled);
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> keys;
  for (const Node::Pointer& child : node_->children) keys.push_back(child->key);
  return keys;
}

bool Settings::has(std::string_view key) const { return find(*node_, key) != nullptr; }

double Settings::number(std::string_view key) const { return as_number(*required(*node_, key)); }

long Settings::integer(std::string_view key, long least, long most) const {
  const long value = as_integer(*required(*node_, key));
  if (value < least || value > most) {
    refuse(key, fmt::format("expected a whole number from {} to {}, not {}", least, most, value));
  }
  return value;
}

bool Settings::flag(std::string_view key) const {
  const Node::Pointer node = required(*node_, key);
  if (!node->is<bool>()) reject_type(*node, "true or false without quotes");
  return std::get<bool>(node->value);
}

std::string Settings::text(std::string_view key) const { return as_text(*required(*node_, key)); }

std::size_t Settings::choice(std::string_view key, std::span<const std::string> words) const {
  const std::string word =
      required(*node_, key)->is<bool>() ? fmt::format("{}", flag(key)) : text(key);
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    refuse(key, fmt::format("unknown value '{}'; {}", word, suggestion(word, words)));
  }
  return found - words.begin();
}

std::filesystem::path Settings::path(std::string_view key) const {
  return required(*node_, key)->folder / text(key);
}

std::vector<double> Settings::numbers(std::string_view key) const {
  std::vector<double> numbers;
  for (const auto& item : items(required(*node_, key))) numbers.push_back(as_number(*item));
  return numbers;
}

std::vector<std::string> Settings::texts(std::string_view key) const {
  std::vector<std::string> texts;
  for (const auto& item : items(required(*node_, key))) texts.push_back(as_text(*item));
  return texts;
}

std::vector<std::pair<double, double>> Settings::pairs(std::string_view key) const {
  std::vector<std::pair<double, double>> pairs;
  for (const auto& item : items(required(*node_, key))) {
    if (!item->is<Node::List>() || item->children.size() != 2)
      refuse(key, "expected a list of pairs, such as [[0, 0], [1, 255]]");
    pairs.emplace_back(as_number(*item->children[0]), as_number(*item->children[1]));
  }
  return pairs;
}

Settings Settings::table(std::string_view key) const {
  const std::vector<Settings> all = tables(key);
  if (all.size() > 1) all[1].refuse({}, "there can be only one such table; merge them");
  return all.empty() ? Settings(std::make_shared<Node>(node_->child(key))) : all[0];
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  std::vector<Settings> tables;
  if (!has(key)) return tables;
  for (const auto& item : items(find(*node_, key))) {
    if (!item->is<Node::Table>()) reject_type(*item, fmt::format("a table [{}]", item->name));
    tables.push_back(Settings(item));
  }
  return tables;
}

std::string Settings::where(std::string_view key) const {
  return has(key) ? find(*node_, key)->where : node_->where;
}

void Settings::refuse(std::string_view key, std::string_view problem) const {
  if (key.empty()) reject(*node_, problem);
  reject(has(key) ? *find(*node_, key) : node_->child(key), problem);
}

}  // namespace bitbudget
