#pragma once

#include <optional>

#include "export/c_text.hpp"

namespace bitbudget::exporting {

/// How tightly an expression binds. Only sums and products go without parentheses.
enum class Binding : std::uint8_t { loose, sum, product, unary, name };

struct Expression {
  std::string text;
  Word word = Word::i32;
  Binding binding = Binding::name;
  /// The text is then a bare literal, whose C type may be as narrow as `int`.
  std::optional<std::int64_t> literal;
  std::string condition;  ///< For a comparison: its text without the cast.

  static Expression number(std::int64_t value);
  /// The text, in parentheses unless it binds at least so tightly.
  [[nodiscard]] std::string bound(Binding least) const;
  /// Converted. A literal stays bare, so the other operand must give the operation its type.
  [[nodiscard]] Expression to(Word target) const;
  /// Converted, with exactly this type.
  [[nodiscard]] Expression typed(Word target) const;
  [[nodiscard]] std::string as_condition() const;
};

/// An arithmetic instruction, from `add` to `select`, in the type that `lowered.word` gives.
Expression arithmetic(Op op, const Lowered& lowered, CodeRange range_of_a, const Expression& a,
                      const Expression& b, const Expression& c);

}  // namespace bitbudget::exporting
