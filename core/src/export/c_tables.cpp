#include "export/c_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/footprint.hpp>

namespace bitbudget::exporting {
namespace {

std::vector<std::string> stream_bytes(const Kernel& kernel, const TableLayout& layout) {
  std::vector<unsigned> bytes(layout.stream_bytes);
  for (const Record& record : layout.records) {
    if (!record.packed) continue;
    std::int64_t position = record.start;
    for (std::int64_t row = 0; row < record.entries; ++row) {
      for (const int t : record.tables) {
        const Table& table = kernel.tables[t];
        for (int bit = 0; bit < table.bits; ++bit, ++position) {
          bytes[position / 8] |= (table.values[row] >> bit & 1) << position % 8;
        }
      }
    }
  }
  std::vector<std::string> words;
  words.reserve(bytes.size());
  for (const unsigned byte : bytes) words.push_back(fmt::format("0x{:02x},", byte));
  return words;
}

std::vector<std::string> rows(const Kernel& kernel, const Record& record) {
  std::vector<std::string> words;
  for (std::int64_t row = 0; row < record.entries; ++row) {
    std::string text;
    for (const int t : record.tables) {
      if (!text.empty()) text += ", ";
      text += integer_literal(kernel.tables[t].values[row]);
    }
    words.push_back(record.tables.size() == 1 ? text + "," : "{" + text + "},");
  }
  return words;
}

std::string flash_read(int bits) {
  if (bits < 64) {
    return fmt::format("pgm_read_{}(&(entry))", bits == 8 ? "byte" : bits == 16 ? "word" : "dword");
  }
  return "((uint64_t)pgm_read_dword((const char *)&(entry) + 4) << 32 | pgm_read_dword(&(entry)))";
}

std::string plus(std::int64_t offset) { return offset == 0 ? "" : fmt::format(" + {}u", offset); }

}  // namespace

TablePrinter::TablePrinter(const Kernel& kernel, TableLayout layout, Names& names)
    : kernel_(kernel), layout_(std::move(layout)), names_(names), object_(names.global("tables")) {
  Names members("members");
  stream_ = members.local("packed");
  for (const Table& table : kernel.tables) {
    signed_.push_back(table.is_signed());
    table_names_.push_back(members.local(table.name));
  }
  for (const Record& record : layout_.records) {
    record_names_.push_back(record.tables.size() == 1 ? table_names_[record.tables.front()]
                                                      : members.local("rows"));
  }
  if (layout_.stream_bytes > 0) {
    window_ = names.global("bits_from");
    reader(false, 8);
  }
}

std::string TablePrinter::entry_type(int table) const {
  const int bits = kernel_.tables[table].bits;
  if (!layout_.records[layout_.placements[table].record].packed) {
    return integer_type_name(signed_[table], native_bits(bits));
  }
  return integer_type_name(signed_[table] || bits != 32, bits > 32 ? 64 : 32);
}

std::string TablePrinter::reader(bool is_signed, int bits) {
  std::string& name = readers_[{bits, is_signed}];
  if (name.empty()) name = names_.global(fmt::format("{}{}", is_signed ? 'i' : 'u', bits));
  return name;
}

TablePrinter::Read TablePrinter::entry(int table, const std::string& index) {
  const int r = layout_.placements[table].record;
  const Record& record = layout_.records[r];
  if (record.packed) {
    std::string& name = accessors_[table];
    if (name.empty()) name = names_.global(table_names_[table]);
    return {fmt::format("{}({})", name, index), entry_type(table)};
  }
  return {fmt::format("{}({}.{}[{}]{})",
                      reader(signed_[table], native_bits(kernel_.tables[table].bits)), object_,
                      record_names_[r], index,
                      record.tables.size() == 1 ? "" : "." + table_names_[table]),
          entry_type(table)};
}

TablePrinter::Read TablePrinter::field(int table, const std::string& position,
                                       const std::string& width) {
  if (field_.empty()) field_ = names_.global("field");
  const Record& record = layout_.records[layout_.placements[table].record];
  return {fmt::format("{}({}{}, {})", field_, position, plus(record.start), width), "int32_t"};
}

std::string TablePrinter::placement_macros() const {
  std::string from_flash;
  std::string plain;
  for (const auto& [type, name] : readers_) {
    from_flash += fmt::format("#define {}(entry) (({}){})\n", name,
                              integer_type_name(type.second, type.first), flash_read(type.first));
    plain += fmt::format("#define {}(entry) (entry)\n", name);
  }
  const std::string too_large =
      layout_.bytes <= 32767
          ? ""
          : fmt::format(
                "#if defined(__AVR__) || (defined(__SIZE_MAX__) && __SIZE_MAX__ / 2 < {0})\n"
                "#error \"The tables take {0} bytes, more than one object may have here.\"\n"
                "#endif\n",
                layout_.bytes);
  return fmt::format(R"({too_large}#ifndef {attributes}
#define {attributes}
#endif
#if defined(__AVR__) && !defined({in_ram})
#include <avr/pgmspace.h>
#define {memory} PROGMEM
{from_flash}#else
#define {memory}
{plain}#endif

)",
                     fmt::arg("too_large", too_large),
                     fmt::arg("attributes", names_.macro("TABLE_ATTRIBUTES")),
                     fmt::arg("in_ram", names_.macro("TABLES_IN_RAM")),
                     fmt::arg("memory", names_.macro("TABLE_MEMORY")),
                     fmt::arg("from_flash", from_flash), fmt::arg("plain", plain));
}

std::string TablePrinter::members() const {
  std::string text;
  for (std::size_t r = 0; r < layout_.records.size(); ++r) {
    const Record& record = layout_.records[r];
    const std::string array = fmt::format("{}[{}]", record_names_[r], record.entries);
    const auto member = [&](int t, const std::string& declarator) {
      return fmt::format("  {} {}; /* {} */\n", entry_type(t), declarator,
                         comment_text(kernel_.tables[t].meaning));
    };
    if (record.packed) {
      for (const int t : record.tables) {
        text += fmt::format("  /* {}, {} x {} bits: {} */\n", table_names_[t], record.entries,
                            kernel_.tables[t].bits, comment_text(kernel_.tables[t].meaning));
      }
    } else if (record.tables.size() == 1) {
      text += member(record.tables.front(), array);
    } else {
      text += "  struct {\n";
      for (const int t : record.tables) text += fmt::format("  {}", member(t, table_names_[t]));
      text += fmt::format("  }} {};\n", array);
    }
  }
  if (!window_.empty()) text += fmt::format("  uint8_t {}[{}];\n", stream_, layout_.stream_bytes);
  return text;
}

std::string TablePrinter::initializers() const {
  std::string text;
  const auto add = [&](const std::string& name, const std::vector<std::string>& words) {
    text += fmt::format("  {{ /* {} */\n{}  }},\n", name, fill_lines(words, "    "));
  };
  for (std::size_t r = 0; r < layout_.records.size(); ++r) {
    if (!layout_.records[r].packed) add(record_names_[r], rows(kernel_, layout_.records[r]));
  }
  if (!window_.empty()) add(stream_, stream_bytes(kernel_, layout_));
  return text;
}

std::string TablePrinter::accessor(int table, const std::string& name) const {
  const Placement& placement = layout_.placements[table];
  const Record& record = layout_.records[placement.record];
  const int bits = kernel_.tables[table].bits;
  const int word = bits > 32 ? 64 : 32;
  std::string loads;
  for (int from = 0; from < bits; from += window_bits) {
    std::string load = fmt::format("{}{}(at{})", word == 64 ? "(uint64_t)" : "", window_,
                                   plus(record.start + placement.window + from));
    // Where two loads overlap, they hold the same bits.
    loads += from == 0 ? load : fmt::format(" | {} << {}", load, from);
  }
  const std::string type = entry_type(table);
  const std::string value =
      signed_[table]
          ? fmt::format("({})(bits << {}) >> {}", type, word - bits - placement.shift, word - bits)
          : fmt::format("({})((bits >> {}) & 0x{:x}u)", type, placement.shift,
                        (std::uint64_t{1} << bits) - 1);
  return fmt::format(R"(static {} {}(int32_t index) {{
  const uint32_t at = (uint32_t)index * {}u;
  const uint{}_t bits = {};
  return {};
}}

)",
                     type, name, record.bits, word, loads, value);
}

std::string TablePrinter::definitions() const {
  if (layout_.records.empty()) return "";
  std::string text = placement_macros();
  text +=
      fmt::format("static const struct {{\n{}}} {} {} {} = {{\n{}}};\n\n", members(), object_,
                  names_.macro("TABLE_MEMORY"), names_.macro("TABLE_ATTRIBUTES"), initializers());
  if (!window_.empty()) {
    text += fmt::format(R"(/* The next {4} or more packed bits, lowest first. */
static uint32_t {0}(uint32_t position) {{
  const uint8_t *at = {1}.{2} + (position >> 3);
  return ((uint32_t){3}(at[0]) | (uint32_t){3}(at[1]) << 8 |
          (uint32_t){3}(at[2]) << 16 | (uint32_t){3}(at[3]) << 24) >> (position & 7u);
}}

)",
                        window_, object_, stream_, readers_.at({8, false}), window_bits);
  }
  if (!field_.empty()) {
    text += fmt::format(R"(static int32_t {}(uint32_t position, int32_t width) {{
  return (int32_t)({}(position) & (((uint32_t)1 << width) - 1u));
}}

)",
                        field_, window_);
  }
  for (const auto& [table, name] : accessors_) text += accessor(table, name);
  return text;
}

}  // namespace bitbudget::exporting
