#include "table/cells.hpp"

#include <algorithm>
#include <bitbudget/table_reader.hpp>
#include <charconv>
#include <cmath>

#include "base/words.hpp"
#include "scenario/c_names.hpp"

namespace bitbudget {
namespace {

std::optional<double> parse_plain_number(std::string_view cell) {
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, failure] = std::from_chars(cell.data(), end, value);
  if (stop != end || failure != std::errc()) return std::nullopt;
  return value;
}

/// Spreadsheets of many countries group thousands by a no-break space, which means nothing else.
void drop_group_spaces(std::string& number) {
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    for (std::size_t at = number.find(space); at != std::string::npos; at = number.find(space)) {
      const std::size_t group = at + space.size();
      const std::size_t end =
          std::min(number.find_first_not_of("0123456789", group), number.size());
      if (at == 0 || !is_digit(number[at - 1]) || end != group + 3) return;
      number.erase(at, space.size());
    }
  }
}

bool is_unit_symbol(std::string_view symbol) {
  constexpr std::string_view prefixes[] = {"",  "p", "n", "u", "µ", "μ",
                                           "m", "c", "h", "k", "M", "G"};
  constexpr std::string_view symbols[] = {
      "m", "s",  "g",  "A",  "K",  "V",  "W",  "N",  "J", "F",  "H",  "T",   "C",   "l",   "L",
      "h", "Hz", "Pa", "Nm", "Wb", "Vs", "Ah", "Wh", "Ω", "lx", "dB", "Ohm", "ohm", "bar", "rad"};
  constexpr std::string_view words[] = {
      "%",     "deg",   "degc",  "degf",   "degree", "degrees", "celsius", "kelvin",  "ohms",
      "volt",  "volts", "amps",  "ampere", "sec",    "seconds", "min",     "rpm",     "psi",
      "ppm",   "lsb",   "count", "counts", "code",   "codes",   "percent", "radians", "unit",
      "units", "inch",  "lux",   "kg",     "ohm",    "kohm",    "deg c",   "deg f"};
  if (symbol.starts_with("°") || std::ranges::count(words, lowercase(symbol)) > 0) return true;
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return symbol.starts_with(prefix) &&
           std::ranges::count(symbols, symbol.substr(prefix.size())) > 0;
  });
}

/// Where the brackets that end `text` open; npos without any.
std::size_t closing_brackets(std::string_view text) {
  if (text.ends_with(')')) return text.rfind('(');
  return text.ends_with(']') ? text.rfind('[') : std::string_view::npos;
}

std::string name_key(std::string_view name) {
  std::string key = lowercase(without_unit(name));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '\n'; });
  return key;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell) {
  if (const auto plain = parse_plain_number(cell)) return plain;
  constexpr std::string_view typographic_minus = "−";
  std::string respelled(cell);
  if (cell.starts_with(typographic_minus)) respelled.replace(0, typographic_minus.size(), 1, '-');
  if (cell.starts_with('+') && !cell.starts_with("+-")) respelled.erase(0, 1);
  drop_group_spaces(respelled);
  std::ranges::replace(respelled, ',', '.');
  return parse_plain_number(respelled);
}

char doubtful_mark(std::string_view number) {
  if (number.size() < 5) return 0;
  const char mark = number[number.size() - 4];
  if (mark != '.' && mark != ',') return 0;
  std::string_view whole = number.substr(0, number.size() - 4);
  while (!whole.empty() && !is_digit(whole[0])) whole.remove_prefix(1);
  const bool grouped = !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
                       std::ranges::all_of(number.substr(number.size() - 3), is_digit);
  return grouped ? mark : '\0';
}

bool is_unit(std::string_view cell) {
  // A spreadsheet's missing value is not newtons per ampere, nor an accountant's (5) a unit.
  if (cell == "N/A") return false;
  if (closing_brackets(cell) == 0) return !parse_number(cell.substr(1, cell.size() - 2));
  return is_unit_symbol(trimmed(cell.substr(0, cell.find_first_of("/*^"))));
}

std::string_view without_unit(std::string_view name) {
  const std::size_t unit = closing_brackets(name);
  return unit == 0 ? name : name.substr(0, unit);
}

std::vector<std::size_t> matching_columns(std::string_view name,
                                          std::span<const std::string> columns) {
  std::vector<std::size_t> found;
  const auto finds = [&](auto matches) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (matches(columns[i])) found.push_back(i);
    }
    return !found.empty();
  };
  if (finds([&](std::string_view column) { return column == name; })) return found;
  const std::string key = name_key(name);
  if (finds([&](std::string_view column) { return name_key(column) == key; })) return found;
  finds([&](std::string_view column) {
    return !parse_number(column) && (name_key(argument_name_from(column)) == key ||
                                     name_key(argument_name_from(without_unit(column))) == key);
  });
  return found;
}

std::string csv_cell(std::string_view text) {
  const std::string_view visible = trimmed(text);
  const bool runs = visible.find_first_of("=+-@") == 0 &&
                    !std::isfinite(parse_plain_number(visible).value_or(NAN));
  if (!runs && visible == text && text.find_first_of(",;\"#\t\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = runs ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace bitbudget
