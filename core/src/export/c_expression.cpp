#include "export/c_expression.hpp"

#include <fmt/core.h>

namespace bitbudget::exporting {
namespace {

Expression cast(const Expression& value, Word word) {
  return {fmt::format("({}){}", type_name(word), value.bound(Binding::unary)), word,
          Binding::unary};
}

Expression binary(const Expression& a, std::string_view sign, const Expression& b, Word work,
                  Binding binding) {
  const Expression left = a.literal && b.literal ? a.typed(work) : a.to(work);
  const bool loose = binding == Binding::loose;
  const Binding right = binding == Binding::sum ? Binding::product : Binding::unary;
  return {fmt::format("{} {} {}", left.bound(loose ? Binding::unary : binding), sign,
                      b.to(work).bound(right)),
          work, binding};
}

Expression product(const Expression& a, const Expression& b, Word work) {
  // Both factors pass through uint32_t, so that the compiler sees one unsigned long multiply.
  if (work == Word::u64)
    return binary(a.to(Word::u32), "*", b.to(Word::u32), work, Binding::product);
  return binary(a, "*", b, work, Binding::product);
}

Expression bitwise(const Expression& a, std::string_view sign, const Expression& b, Word work) {
  Expression mask = b.to(work);
  // Where int has 16 bits a hexadecimal literal may be unsigned, but `work` is wider still.
  if (mask.literal && *mask.literal > 9 && !a.literal) {
    mask.text = fmt::format("0x{:x}{}", *mask.literal, work == Word::u32 ? "u" : "");
  }
  return binary(a, sign, mask, work, Binding::loose);
}

Expression shift(const Expression& a, std::string_view sign, const Expression& count, Word work) {
  return {fmt::format("{} {} {}", a.typed(work).bound(Binding::unary), sign,
                      count.to(Word::i32).bound(Binding::unary)),
          work, Binding::loose};
}

/// Shifting a negative number left is undefined.
Expression shift_left(const Expression& a, CodeRange range, const Expression& count, Word work) {
  if (range.low >= 0) return shift(a, "<<", count, work);
  if (count.literal && *count.literal < (is_wide(work) ? 63 : 31)) {
    return product(a, Expression::number(std::int64_t{1} << *count.literal), work);
  }
  return shift(a, "<<", count, is_wide(work) ? Word::u64 : Word::u32);
}

Expression choice(const std::string& condition, const Expression& a, const Expression& b,
                  Word work) {
  const Expression first = a.literal && b.literal ? a.typed(work) : a.to(work);
  return {fmt::format("{} ? {} : {}", condition, first.bound(Binding::sum),
                      b.to(work).bound(Binding::sum)),
          work, Binding::loose};
}

std::string comparison(const Expression& a, std::string_view sign, const Expression& b, Word work) {
  return binary(a, sign, b, work, Binding::loose).text;
}

Expression extreme(const Expression& a, std::string_view sign, const Expression& b, Word work) {
  if (a.literal && !b.literal) return extreme(b, sign, a, work);
  return a.text == b.text ? a : choice(comparison(a, sign, b, work), a, b, work);
}

Expression less(const Expression& a, const Expression& b, Word work) {
  if (a.text == b.text) return Expression::number(0);  // Compilers warn of x < x.
  const std::string condition = comparison(a, "<", b, work);
  Expression value = cast({condition, Word::i32, Binding::loose}, Word::i32);
  value.condition = condition;
  return value;
}

Expression magnitude(const Expression& a, CodeRange range, Word work) {
  if (range.low >= 0) return a;
  const Expression negated{fmt::format("-{}", a.typed(work).bound(Binding::unary)), work,
                           Binding::unary};
  return choice(comparison(a, "<", Expression::number(0), work), negated, a, work);
}

}  // namespace

Expression Expression::number(std::int64_t value) {
  return {integer_literal(value), word_for({value, value}) == Word::i32 ? Word::i32 : Word::i64,
          value < 0 ? Binding::unary : Binding::name, value};
}

std::string Expression::bound(Binding least) const {
  return binding >= least ? text : "(" + text + ")";
}

Expression Expression::to(Word target) const {
  if (word == target) return *this;
  if (!literal) return cast(*this, target);
  if (target == Word::i64) return number(*literal);
  if (target == Word::i32) return number(static_cast<std::int32_t>(*literal));
  const std::int64_t value = target == Word::u32 ? static_cast<std::uint32_t>(*literal) : *literal;
  return {fmt::format("{}u", static_cast<std::uint64_t>(value)), target, Binding::name, value};
}

Expression Expression::typed(Word target) const {
  return literal ? cast(to(target), target) : to(target);
}

std::string Expression::as_condition() const {
  return condition.empty() ? bound(Binding::unary) + " != 0" : condition;
}

Expression arithmetic(Op op, const Lowered& lowered, CodeRange range_of_a, const Expression& a,
                      const Expression& b, const Expression& c) {
  const Word work = lowered.work;
  const auto result = [&]() -> Expression {
    switch (op) {
      case Op::add:
        return binary(a, "+", b, work, Binding::sum);
      case Op::subtract:
        return binary(a, "-", b, work, Binding::sum);
      case Op::multiply:
        return product(a, b, work);
      case Op::divide:
        return binary(a, "/", b, work, Binding::product);
      case Op::shift_left:
        return shift_left(a, range_of_a, b, work);
      case Op::shift_right:
        return shift(a, ">>", b, work);
      case Op::bit_and:
        return bitwise(a, "&", b, work);
      case Op::bit_or:
        return bitwise(a, "|", b, work);
      case Op::bit_xor:
        return bitwise(a, "^", b, work);
      case Op::abs:
        return magnitude(a, range_of_a, work);
      case Op::min:
        return extreme(a, "<", b, work);
      case Op::max:
        return extreme(a, ">", b, work);
      case Op::less:
        return less(a, b, work);
      default:
        return choice(a.as_condition(), b, c, work);
    }
  };
  return result().to(lowered.word);
}

}  // namespace bitbudget::exporting
