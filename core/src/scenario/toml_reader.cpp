#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <bitbudget/error.hpp>

#include "base/input_file.hpp"
#include "base/words.hpp"
#include "scenario/settings_node.hpp"

namespace bitbudget {
namespace {

using Node = Settings::Node;

Node convert(const toml::node& source, Node node) {
  if (const auto& region = source.source(); region.path && !node.name.empty()) {
    node.where = fmt::format("{}:{}", *region.path, region.begin.line);
  }
  const auto adopt = [&](const toml::node& value, Node place) {
    node.children.push_back(std::make_shared<Node>(convert(value, std::move(place))));
  };
  if (const auto* table = source.as_table()) {
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(key.str(), &value);
    std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [key, value] : entries) adopt(*value, node.child(key));
  } else if (const auto* array = source.as_array()) {
    const Node place = node;
    node.value = Node::List{};
    for (const toml::node& value : *array) adopt(value, place);
  } else {
    source.visit([&](const auto& leaf) {
      if constexpr (toml::is_string<decltype(leaf)> || toml::is_number<decltype(leaf)> ||
                    toml::is_boolean<decltype(leaf)>) {
        node.value = leaf.get();
      } else {
        node.value = Node::Date{};
      }
    });
  }
  return node;
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return trimmed(text.substr(0, text.find('\n')));
}

std::string_view remedy(std::string_view description, std::string_view line) {
  const auto says = [&](std::string_view part) {
    return lowercase(description).find(part) != std::string::npos;
  };
  if (says("utf-8")) return "save the file as UTF-8";
  if (says("redefine") && line.starts_with('[')) {
    return "write each table once, and begin every port with [[input]] or [[output]]";
  }
  if (says("redefine")) return "give each key once per table";
  if (says("after '\\r'")) return "save the file with LF or CR LF line ends";
  if (says("\\u00a0")) return "replace the no-break space with a plain one";
  if (says("escape")) return "write paths with / or in 'single quotes'";
  return "write key = value, with text and formulas in straight quotes (\"pi / 2\"), numbers "
         "like 0.5, lists like [0, 1] and comments after #";
}

}  // namespace

Node parse_toml(std::string_view toml, const std::filesystem::path& origin) {
  require_text(toml, origin);
  try {
    return convert(toml::parse(toml, origin.string()),
                   {.where = origin.string(), .folder = origin.parent_path()});
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}:{}: {}; {}", origin.string(), line, error.description(),
                                 remedy(error.description(), line_of(toml, line))));
  }
}

Node parse_toml_value(std::string_view text, Node place) {
  try {
    const toml::table document = toml::parse(fmt::format("value = {}", text));
    return convert(document.at("value"), place);
  } catch (const toml::parse_error&) {
    place.value = std::string(text);
    return place;
  }
}

}  // namespace bitbudget
