#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bitbudget {

/// One key of a scenario table, declared once: validation and `bitbudget plugins` derive from it.
struct Option {
  enum class Type {
    number,
    integer,
    flag,
    text,
    path,
    numbers,
    texts,
    tables,
    pairs,
    parameter  ///< Chosen by the optimizer unless the scenario pins it.
  };
  std::string name;
  Type type = Type::number;
  std::string fallback;  ///< The default as TOML text, such as `"16"` or `"'u8'"`; empty for none.
  std::string help;
};

/// One table of a scenario. It is immutable and cheap to copy. Every getter throws InputError,
/// naming file, line and key, if the key is absent or of another type.
class Settings {
 public:
  Settings();
  /// `origin` is the file's name in messages, and the anchor of relative paths.
  static Settings parse(std::string_view toml, const std::filesystem::path& origin);

  /// Applies `goal.max_error=1e-3` or `input.0.range=[0, 1]`. A value that is no TOML is text.
  [[nodiscard]] Settings with(std::string_view assignment) const;
  [[nodiscard]] Settings without(std::string_view key) const;
  /// Refuses undeclared keys, suggesting the nearest, and wrong types; fills in the defaults.
  [[nodiscard]] Settings checked(std::span<const Option> options) const;

  /// In the file's order.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// Finite. A string is read as a formula.
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] long integer(std::string_view key, long least, long most) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  /// A number is read as its digits.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// The position of the value, a text or a flag, among `words`.
  [[nodiscard]] std::size_t choice(std::string_view key, std::span<const std::string> words) const;
  [[nodiscard]] std::filesystem::path path(std::string_view key) const;
  /// A lone value counts as a list of one.
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  /// From `[[x, y], ...]`.
  [[nodiscard]] std::vector<std::pair<double, double>> pairs(std::string_view key) const;
  /// Empty if the key is absent.
  [[nodiscard]] Settings table(std::string_view key) const;
  [[nodiscard]] std::vector<Settings> tables(std::string_view key) const;

  /// "file:line" of the key, or of the table itself.
  [[nodiscard]] std::string where(std::string_view key = {}) const;
  /// Throws InputError "file:line: table.key: problem".
  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;

  struct Node;  ///< Opaque.

 private:
  explicit Settings(std::shared_ptr<const Node> node);
  std::shared_ptr<const Node> node_;
};

}  // namespace bitbudget
