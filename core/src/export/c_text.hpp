#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "export/lowering.hpp"

namespace bitbudget::exporting {

/// Hands out identifiers that differ from each other, from keywords and from likely macros.
class Names {
 public:
  /// Throws InputError unless `function` can name a function in C and C++.
  explicit Names(const std::string& function);

  std::string local(std::string_view wanted);
  /// Begins with the function's name, so that several exports can share a translation unit.
  std::string global(std::string_view wanted);
  /// Upper case, for macros that users define.
  [[nodiscard]] std::string macro(std::string_view suffix) const;
  /// Upper case, for an enumerator. Its `value` sets it apart from one that is spelt alike.
  std::string constant(std::string_view wanted, std::size_t value);

 private:
  std::string claim(const std::string& wanted);

  std::string function_;
  std::set<std::string> taken_;
};

/// Text that cannot end, nest or continue a comment, or form a trigraph.
std::string comment_text(std::string_view text);

/// Words joined by spaces, in lines that each begin with `indent`.
std::string fill_lines(const std::vector<std::string>& words, std::string_view indent);

std::string type_name(Word word);
std::string type_name(PortType type);
std::string integer_type_name(bool is_signed, int bits);

std::string string_literal(std::string_view text);
std::string integer_literal(std::int64_t value);
/// The value rounded to an `f32` or `f64`.
std::string float_literal(double value, PortType type);

}  // namespace bitbudget::exporting
