#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>

#include "base/words.hpp"

namespace bitbudget {
namespace {

template <class Value>
using Named = std::pair<const char*, Value>;

constexpr Named<double> constants[] = {{"pi", std::numbers::pi},
                                       {"_pi", std::numbers::pi},
                                       {"e", std::numbers::e},
                                       {"_e", std::numbers::e}};

double sign(double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }
double floored_modulo(double x, double period) {
  const double rest = std::fmod(x, period);
  return rest != 0 && (rest < 0) != (period < 0) ? rest + period : rest;
}
// These three keep a NaN, so that an undefined value is never hidden.
double clamp(double x, double low, double high) { return x < low ? low : (x > high ? high : x); }
double least(const double* values, int count) {
  return std::accumulate(values, values + count, HUGE_VAL,
                         [](double a, double b) { return b < a || std::isnan(b) ? b : a; });
}
double greatest(const double* values, int count) {
  return std::accumulate(values, values + count, -HUGE_VAL,
                         [](double a, double b) { return b > a || std::isnan(b) ? b : a; });
}

// The C library's functions replace muparser's, some of which lose digits: its asinh(-1e9) is -inf.
constexpr Named<double (*)(double)> unary_functions[] = {
    {"sin", sin},     {"cos", cos},     {"tan", tan},      {"asin", asin},   {"acos", acos},
    {"atan", atan},   {"sinh", sinh},   {"cosh", cosh},    {"tanh", tanh},   {"asinh", asinh},
    {"acosh", acosh}, {"atanh", atanh}, {"exp", exp},      {"exp2", exp2},   {"expm1", expm1},
    {"log", log},     {"ln", log},      {"log2", log2},    {"log10", log10}, {"log1p", log1p},
    {"sqrt", sqrt},   {"cbrt", cbrt},   {"abs", fabs},     {"fabs", fabs},   {"sign", sign},
    {"floor", floor}, {"ceil", ceil},   {"round", round},  {"rint", rint},   {"trunc", trunc},
    {"erf", erf},     {"erfc", erfc},   {"tgamma", tgamma}};
constexpr Named<double (*)(double, double)> binary_functions[] = {
    {"atan2", atan2}, {"pow", pow}, {"hypot", hypot}, {"fmod", fmod}, {"mod", floored_modulo}};

[[noreturn]] void reject(const std::string& text, std::size_t position, std::string_view problem) {
  throw InputError(fmt::format("in \"{}\" at character {}: {}", text,
                               std::min(position, text.size()) + 1, problem));
}

struct Name {
  std::string word;
  std::size_t position = 0;
  bool called = false;
};

std::vector<Name> names_in(const std::string& text) {
  std::vector<Name> names;
  for (std::size_t start = 0, end = 0; start < text.size(); start = std::max(end, start + 1)) {
    const bool number = is_digit(text[start]);
    for (end = start; is_name_character(text[end]) || (number && text[end] == '.');) ++end;
    if (number || end == start) continue;
    const bool called = trimmed(std::string_view(text).substr(end)).starts_with('(');
    names.push_back({text.substr(start, end - start), start, called});
  }
  return names;
}

/// The text in muparser's spelling, at the same positions. Refuses what muparser would misread.
std::string translated(const std::string& text) {
  std::string result = text;
  std::vector<bool> comparing{false};  // Per open parenthesis.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const auto among = [c](std::string_view set) { return set.find(c) != std::string_view::npos; };
    if (c == '*' && text[i + 1] == '*') {
      result.replace(i++, 2, "^ ");
    } else if (among("<>") || (among("=!") && text[i + 1] == '=')) {
      if (comparing.back()) reject(text, i, "comparisons do not chain; write a < x && x < b");
      comparing.back() = true;
      if (text[i + 1] == '=') ++i;
    } else if (c == '=') {
      reject(text, i, "'=' would assign; give only the right-hand side, or compare with '=='");
    } else if (c == '(') {
      comparing.push_back(false);
      // muparser knows a function only if its parenthesis follows at once.
      for (std::size_t j = i; j > 0 && result[j - 1] == ' '; --j)
        std::swap(result[j - 1], result[j]);
    } else if (c == ')') {
      if (comparing.size() > 1) comparing.pop_back();
    } else if (among("&|?:,")) {
      comparing.back() = false;
    } else if (among("\t\r\n")) {
      result[i] = ' ';
    } else if (c == '%') {
      reject(text, i, "'%' is no operator; write mod(a, b), or a percentage as a fraction");
    } else if (!is_name_character(c) && !among(" .+-*/^")) {
      reject(text, i, "unknown symbol; use ASCII names, numbers, plain spaces, ( ) and + - * / ^");
    }
  }
  return result;
}

/// A parser with its own variables. One thread at a time may use it.
class Evaluator {
 public:
  Evaluator(const std::string& text, const std::vector<std::string>& variables)
      : values_(variables.size()) {
    if (trimmed(text).empty()) throw InputError("the formula is empty");
    const std::string expression = translated(text);
    try {
      define(variables);
      check_names(text, variables);
      parser_.SetExpr(expression);
      parser_.Eval();
    } catch (const mu::ParserError& error) {
      reject(text, static_cast<std::size_t>(error.GetPos()), explained(error));
    }
    if (parser_.GetNumResults() != 1) {
      reject(text, text.find(','), "a comma only separates arguments; write decimals as 1.5");
    }
  }

  void evaluate(std::span<const std::vector<double>> columns, std::span<double> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = columns[i][row];
      results[row] = parser_.Eval();
    }
  }

 private:
  void define(const std::vector<std::string>& variables) {
    // The optimizer reorders arithmetic, so that floor(2 * x / 98) is 0 at x = 49.
    parser_.EnableOptimizer(false);
    parser_.ClearConst();
    parser_.ClearFun();
    for (const auto& [name, function] : unary_functions) parser_.DefineFun(name, function);
    for (const auto& [name, function] : binary_functions) parser_.DefineFun(name, function);
    parser_.DefineFun("clamp", clamp);
    parser_.DefineFun("min", least);
    parser_.DefineFun("max", greatest);
    for (const auto& [name, value] : constants) {
      if (std::ranges::count(variables, name) == 0) parser_.DefineConst(name, value);
    }
    for (std::size_t i = 0; i < variables.size(); ++i) parser_.DefineVar(variables[i], &values_[i]);
  }

  void check_names(const std::string& text, std::vector<std::string> values) const {
    std::vector<std::string> functions;
    for (const auto& entry : parser_.GetFunDef()) functions.push_back(entry.first);
    values.insert(values.end(), {"pi", "e"});
    for (const auto& [word, position, called] : names_in(text)) {
      const bool is_function = std::ranges::count(functions, word) > 0;
      const bool is_value =
          std::ranges::count(values, word) > 0 || parser_.GetConst().contains(word);
      if (called ? is_function : is_value) continue;
      if (is_value) reject(text, position, fmt::format("write {} * (...) to multiply", word));
      if (is_function) reject(text, position, fmt::format("write {}(...) to call it", word));
      reject(text, position,
             fmt::format("unknown {} '{}'; {}", called ? "function" : "variable", word,
                         suggestion(word, called ? functions : values)));
    }
  }

  static std::string explained(const mu::ParserError& error) {
    switch (error.GetCode()) {
      case mu::ecUNEXPECTED_VAR:
      case mu::ecUNEXPECTED_VAL:
      case mu::ecUNEXPECTED_FUN:
        return fmt::format("an operator such as * is missing before '{}'", error.GetToken());
      case mu::ecUNEXPECTED_EOF:
        return "the formula ends too early";
      case mu::ecUNEXPECTED_ARG:
        return "a comma only separates arguments; write decimals as 1.5";
      default:
        const std::string& message = error.GetMsg();
        return message.substr(0, std::min(message.find(" found at"), message.find(" at ")));
    }
  }

  std::vector<double> values_;
  mu::Parser parser_;
};

}  // namespace

/// Each call borrows an evaluator, because parsing costs as much as a thousand rows.
struct Formula::Source {
  Source(std::string expression, std::vector<std::string> names)
      : text(std::move(expression)), variables(std::move(names)) {}

  std::string text;
  std::vector<std::string> variables;
  mutable std::mutex mutex;
  mutable std::vector<std::unique_ptr<Evaluator>> idle;

  std::unique_ptr<Evaluator> borrow() const {
    const std::scoped_lock lock(mutex);
    if (idle.empty()) return std::make_unique<Evaluator>(text, variables);
    auto evaluator = std::move(idle.back());
    idle.pop_back();
    return evaluator;
  }
  void give_back(std::unique_ptr<Evaluator> evaluator) const {
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(evaluator));
  }
};

Formula::Formula(std::string text, std::vector<std::string> variables)
    : source_(std::make_shared<Source>(std::move(text), std::move(variables))) {
  source_->give_back(source_->borrow());
}

void Formula::evaluate(std::span<const std::vector<double>> columns,
                       std::span<double> results) const {
  if (columns.size() != source_->variables.size() ||
      std::ranges::any_of(columns, [&](const auto& c) { return c.size() != results.size(); })) {
    throw std::invalid_argument("a formula needs one column per variable, as long as its results");
  }
  auto evaluator = source_->borrow();
  evaluator->evaluate(columns, results);
  source_->give_back(std::move(evaluator));
}

double Formula::constant(const std::string& text) {
  double value = 0;
  Evaluator(text, {}).evaluate({}, {&value, 1});
  return value;
}

std::vector<std::string> Formula::variables_of(const std::string& text) {
  std::vector<std::string> variables;
  for (const Name& name : names_in(text)) {
    const bool known = std::ranges::count(constants, name.word, &Named<double>::first) > 0 ||
                       std::ranges::count(variables, name.word) > 0;
    if (!name.called && !known) variables.push_back(name.word);
  }
  return variables;
}

}  // namespace bitbudget
