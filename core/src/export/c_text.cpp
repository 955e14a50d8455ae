#include "export/c_text.hpp"

#include <fmt/core.h>

#include <bitbudget/error.hpp>
#include <cmath>
#include <limits>

#include "base/words.hpp"
#include "scenario/c_names.hpp"

namespace bitbudget::exporting {
namespace {

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

/// In lower case, since device headers define macros such as ADC, SP and I.
std::string plain_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_name_character(c) && c != '_') {
      name += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() || is_digit(name.front()) ? "n" + name : name;
}

}  // namespace

Names::Names(const std::string& function) : function_(function), taken_{function} {
  if (!is_function_name(function)) {
    throw InputError(
        fmt::format("'{}' cannot name a C function; set name to letters, digits and underscores "
                    "that begin with a letter and are no name of C's own",
                    function));
  }
  taken_.insert(function + "_outside");
}

std::string Names::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int n = 2; !is_argument_name(name) || taken_.contains(name); ++n) {
    name = fmt::format("{}_{}", wanted, n);
  }
  taken_.insert(name);
  return name;
}

std::string Names::local(std::string_view wanted) { return claim(plain_identifier(wanted)); }

std::string Names::global(std::string_view wanted) {
  return claim(fmt::format("{}{}{}", function_, function_.ends_with('_') ? "" : "_",
                           plain_identifier(wanted)));
}

std::string Names::macro(std::string_view suffix) const {
  std::string name = fmt::format("{}_{}", function_, suffix);
  for (char& c : name) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

std::string Names::constant(std::string_view wanted, std::size_t value) {
  std::string name = macro(plain_identifier(wanted));
  while (!taken_.insert(name).second) name += fmt::format("_{}", value);
  return name;
}

std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const char previous = safe.empty() ? ' ' : safe.back();
    if ((previous == '*' && c == '/') || (previous == '/' && c == '*') ||
        (previous == '?' && c == '?')) {
      safe += ' ';
    }
    const auto byte = static_cast<unsigned char>(c);
    if (byte > '~') {
      safe += fmt::format("\\x{:02x}", byte);  // Compilers differ on what else is valid text.
    } else {
      safe += byte < ' ' ? ' ' : c;
    }
  }
  return safe;
}

std::string fill_lines(const std::vector<std::string>& words, std::string_view indent) {
  constexpr std::size_t columns = 100;
  std::string text;
  std::string line;
  const auto flush = [&] {
    text += fmt::format("{}{}\n", indent, line);
    line.clear();
  };
  for (const std::string& word : words) {
    if (!line.empty() && indent.size() + line.size() + word.size() >= columns) flush();
    line += line.empty() ? word : " " + word;
  }
  if (!line.empty()) flush();
  return text;
}

std::string integer_type_name(bool is_signed, int bits) {
  return fmt::format("{}int{}_t", is_signed ? "" : "u", bits);
}

std::string type_name(Word word) {
  return integer_type_name(word == Word::i32 || word == Word::i64, is_wide(word) ? 64 : 32);
}

std::string type_name(PortType type) {
  if (!type.is_integer()) return type.bits == 32 ? "float" : "double";
  return integer_type_name(type.kind == PortType::Kind::signed_integer, type.holder().bits);
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte > '~') {
      literal += fmt::format("\\{:03o}", byte);
    } else {
      // Two question marks could begin a trigraph.
      literal.append(c == '"' || c == '\\' || c == '?' ? "\\" : "").push_back(c);
    }
  }
  return literal + '"';
}

std::string integer_literal(std::int64_t value) {
  // C has no negative literals, and the magnitudes of these two do not fit their types.
  if (value == std::numeric_limits<std::int32_t>::min() ||
      value == std::numeric_limits<std::int64_t>::min()) {
    return fmt::format("({} - 1)", value + 1);
  }
  return std::to_string(value);
}

std::string float_literal(double value, PortType type) {
  const bool single = type.bits == 32;
  if (!std::isfinite(single ? static_cast<float>(value) : value)) {
    throw InputError(fmt::format("a port needs the number {}, which {} cannot hold; rescale it",
                                 value, type.name()));
  }
  std::string text =
      single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return single ? text + "f" : text;
}

}  // namespace bitbudget::exporting
