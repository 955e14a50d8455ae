#pragma once

#include <map>

#include "export/c_text.hpp"
#include "export/table_layout.hpp"

namespace bitbudget::exporting {

/// Prints the tables and the means to read them.
class TablePrinter {
 public:
  TablePrinter(const Kernel& kernel, TableLayout layout, Names& names);

  struct Read {
    std::string text;  ///< Needs no parentheses.
    std::string type;
  };
  Read entry(int table, const std::string& index);
  /// `position` is a `uint32_t` in parentheses where it needs them.
  Read field(int table, const std::string& position, const std::string& width);

  /// What the reads so far need before the function.
  [[nodiscard]] std::string definitions() const;

 private:
  [[nodiscard]] std::string entry_type(int table) const;
  std::string reader(bool is_signed, int bits);
  [[nodiscard]] std::string placement_macros() const;
  [[nodiscard]] std::string members() const;
  [[nodiscard]] std::string initializers() const;
  [[nodiscard]] std::string accessor(int table, const std::string& name) const;

  const Kernel& kernel_;
  TableLayout layout_;
  Names& names_;
  std::vector<bool> signed_;
  std::vector<std::string> table_names_;
  std::vector<std::string> record_names_;
  std::string object_, stream_, window_, field_;
  std::map<std::pair<int, bool>, std::string> readers_;  // By width and sign.
  std::map<int, std::string> accessors_;                 // By packed table.
};

}  // namespace bitbudget::exporting
