#include "export/c_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>
#include <limits>

namespace bitbudget::exporting {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr"
    " operator or or_eq private protected public register reinterpret_cast requires restrict"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile while xor xor_eq ";
constexpr std::string_view lower_case_macros = " complex errno i386 imaginary linux noreturn unix ";

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return is_lower(c) || is_upper(c) || is_digit(c) || c == '_'; }

bool is_listed(std::string_view list, const std::string& name) {
  return list.find(" " + name + " ") != std::string_view::npos;
}

bool is_reserved(const std::string& name) {
  const bool integer_type = name.ends_with("_t") && name.find("int") <= 1;
  return integer_type || is_listed(keywords, name) || name == "size_t" || name == "wchar_t";
}

/// In lower case, since device headers define macros such as ADC, SP and I.
std::string plain_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_word(c) && c != '_') {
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
  if (function.empty() || is_digit(function.front()) || !std::ranges::all_of(function, is_word) ||
      is_reserved(function)) {
    throw InputError(
        fmt::format("'{}' cannot name a C function; set name to letters, digits and underscores "
                    "that begin with a letter and are no keyword",
                    function));
  }
  taken_.insert(function + "_outside");
}

std::string Names::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int n = 2; is_reserved(name) || is_listed(lower_case_macros, name) || taken_.contains(name);
       ++n) {
    name = fmt::format("{}_{}", wanted, n);
  }
  taken_.insert(name);
  return name;
}

std::string Names::local(std::string_view wanted) { return claim(plain_identifier(wanted)); }

std::string Names::global(std::string_view wanted) {
  return claim(function_ + "_" + plain_identifier(wanted));
}

std::string Names::macro(std::string_view suffix) const {
  std::string name = fmt::format("{}_{}", function_, suffix);
  for (char& c : name) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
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
