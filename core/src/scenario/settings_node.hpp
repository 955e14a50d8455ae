#pragma once

#include <bitbudget/settings.hpp>
#include <variant>

namespace bitbudget {

/// A TOML value that remembers where it was written, which copies of toml++'s nodes do not.
struct Settings::Node {
  using Pointer = std::shared_ptr<const Node>;
  struct Table {};
  struct List {};
  struct Date {};

  std::variant<Table, List, Date, bool, long, double, std::string> value;
  std::vector<Pointer> children;  ///< Of a table or a list.
  std::string key;
  std::string name;  ///< Dotted, from the root.
  std::string where;
  std::filesystem::path folder;  ///< Relative paths start here.

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(value);
  }
  /// An empty table that would lie in this one.
  [[nodiscard]] Node child(std::string_view child_key) const {
    const std::string own(child_key);
    return {Table{}, {}, own, name.empty() ? own : name + "." + own, where, folder};
  }
};

/// Throws InputError.
Settings::Node parse_toml(std::string_view toml, const std::filesystem::path& origin);
/// `place` with the value that `text` spells in TOML, or else with the text itself.
Settings::Node parse_toml_value(std::string_view text, Settings::Node place);

}  // namespace bitbudget
