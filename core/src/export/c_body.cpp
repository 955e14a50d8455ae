#include "export/c_body.hpp"

#include <fmt/core.h>

#include "export/c_expression.hpp"

namespace bitbudget::exporting {
namespace {

constexpr std::size_t longest_folded_text = 44;

class BodyPrinter {
 public:
  BodyPrinter(const ProvenKernel& proven, const std::vector<Lowered>& lowered, Names& names,
              PortPrinter& ports, TablePrinter& tables)
      : kernel_(proven.kernel),
        ranges_(proven.ranges),
        lowered_(lowered),
        names_(names),
        ports_(ports),
        tables_(tables),
        values_(lowered.size()),
        used_inputs_(kernel_.inputs.size()),
        effects_before_(1) {
    for (std::size_t id = 0; id < lowered.size(); ++id) {
      const Op op = kernel_.program[id].op;
      const bool effect = op == Op::set || op == Op::store || op == Op::loop || op == Op::end;
      effects_before_.push_back(effects_before_.back() + (effect && lowered[id].live ? 1 : 0));
    }
  }

  std::string print() && {
    for (int id = 0; id < std::ssize(lowered_); ++id) {
      if (!lowered_[id].live) continue;
      if (lowered_[id].literal) {
        values_[id] = literal(id);
      } else if (is_expression(kernel_.program[id].op)) {
        Expression value = expression(id);
        values_[id] = folds(id, value) ? std::move(value) : named(id, value);
      } else {
        statement(id);
      }
    }
    for (std::size_t i = 0; i < used_inputs_.size(); ++i) {
      if (!used_inputs_[i]) line(fmt::format("(void){};", ports_.input_name(i)));
    }
    const bool returns_first = kernel_.is_classifier();
    if (returns_first && !used_features_) line(fmt::format("(void){};", ports_.features_name()));
    for (std::size_t o = returns_first ? 1 : 0; o < kernel_.outputs.size(); ++o) hand_over(o);
    if (returns_first) hand_over(0);
    return std::move(text_);
  }

 private:
  void line(const std::string& text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, text); }

  void hand_over(std::size_t index) {
    const KernelOutput& output = kernel_.outputs[index];
    const Expression& value = values_[output.value];
    line(array_size(kernel_, output) > 0
             ? ports_.array_result(index, value.text)
             : ports_.result(index, value.bound(Binding::unary), value.word));
  }

  std::string numbered(std::string_view stem) {
    return names_.local(fmt::format("{}{}", stem, ++counts_[stem]));
  }

  Expression literal(int id) {
    const Instruction& instruction = kernel_.program[id];
    Expression value = Expression::number(ranges_[id].low);
    if (instruction.op != Op::read) return value;
    const Table& table = kernel_.tables[instruction.immediate];
    const Word word = lowered_[id].word;
    const std::string name = names_.local(table.name);
    line(fmt::format("const {} {} = {}; /* {} */", type_name(word), name, value.to(word).text,
                     comment_text(table.meaning)));
    return {name, word};
  }

  /// Whether a value is written where it is used, rather than given a name.
  [[nodiscard]] bool folds(int id, const Expression& value) const {
    const Lowered& lowered = lowered_[id];
    const Op op = kernel_.program[id].op;
    if (op == Op::input || effects_before_[id] != effects_before_[lowered.last_use]) return false;
    if (op == Op::get && value.binding == Binding::name) return true;
    if (lowered.uses > 1 || value.text.size() > longest_folded_text) return false;
    if (lowered.last_use == std::ssize(lowered_)) return true;
    const Instruction& user = kernel_.program[lowered.last_use];
    // Compilers warn of conditions that they can partly work out, unless these go through names.
    const bool tested = (user.op == Op::select || user.op == Op::exit_if) && user.a == id;
    if (tested) return !value.condition.empty();
    return user.op != Op::min && user.op != Op::max && user.op != Op::abs && user.op != Op::less;
  }

  Expression named(int id, const Expression& value) {
    const Instruction& instruction = kernel_.program[id];
    const std::string name = instruction.op == Op::input
                                 ? names_.local(ports_.input_name(instruction.immediate) + "_code")
                             : instruction.op == Op::read
                                 ? names_.local(kernel_.tables[instruction.immediate].name)
                                 : numbered("v");
    line(fmt::format("const {} {} = {};", type_name(lowered_[id].word), name, value.text));
    return {name, lowered_[id].word};
  }

  [[nodiscard]] Expression converted(const TablePrinter::Read& read, int id) const {
    const Word word = lowered_[id].word;
    const std::string type = type_name(word);
    return {read.type == type ? read.text : fmt::format("({}){}", type, read.text), word,
            Binding::unary};
  }

  [[nodiscard]] std::string index(int id) const { return values_[id].to(Word::i32).text; }

  Expression expression(int id) {
    const auto [op, a, b, c, immediate] = kernel_.program[id];
    const int table = static_cast<int>(immediate);
    const Word word = lowered_[id].word;
    switch (op) {
      case Op::input: {
        const KernelInput& input = kernel_.inputs[immediate];
        used_inputs_[immediate] = true;
        if (input.type.is_integer()) {
          return converted({ports_.input_name(immediate), type_name(input.type)}, id);
        }
        return converted({ports_.code(immediate), type_name(code_word(input))}, id);
      }
      case Op::feature: {
        used_features_ = true;
        const PortType type = kernel_.features.type;
        const std::string entry = fmt::format("{}[{}]", ports_.features_name(), index(a));
        if (type.is_integer()) return converted({entry, type_name(type)}, id);
        return converted({ports_.feature_code(entry, index(b)), type_name(Word::i32)}, id);
      }
      case Op::read:
        return converted(tables_.entry(table, index(a)), id);
      case Op::read_bits:
        return converted(
            tables_.field(table, values_[a].to(Word::u32).bound(Binding::sum), index(b)), id);
      case Op::get:
        return values_[a].to(word);
      case Op::load:
        return element(a, b).to(word);
      default: {
        const int count = operand_count(op);
        return arithmetic(op, lowered_[id], ranges_[a], values_[a], values_[count > 1 ? b : a],
                          values_[count > 2 ? c : a]);
      }
    }
  }

  [[nodiscard]] Expression element(int array, int position) const {
    return {fmt::format("{}[{}]", values_[array].text, index(position)), values_[array].word};
  }

  void assign(const Expression& target, int value) {
    const std::string text = values_[value].to(target.word).text;
    // Compilers warn of x = x, and of a name that is never used.
    line(text == target.text ? fmt::format("(void){};", text)
                             : fmt::format("{} = {};", target.text, text));
  }

  void statement(int id) {
    const auto [op, a, b, c, immediate] = kernel_.program[id];
    const Word word = lowered_[id].word;
    const std::string type = type_name(word);
    switch (op) {
      case Op::variable:
        values_[id] = {numbered("state"), word};
        line(fmt::format("{} {} = {};", type, values_[id].text, values_[a].to(word).text));
        break;
      case Op::set:
        assign(values_[a], b);
        break;
      case Op::scratch:
        values_[id] = {numbered("scratch"), word};
        line(fmt::format("{} {}[{}];", type, values_[id].text, immediate));
        line("/* Volatile, or the compiler may call memset. */");
        line(fmt::format("for (int32_t {0} = 0; {0} < {1}; ++{0}) ((volatile {2} *){3})[{0}] = 0;",
                         numbered("i"), immediate, type, values_[id].text));
        break;
      case Op::store:
        assign(element(a, b), c);
        break;
      case Op::loop:
        values_[id] = {numbered("i")};
        line(
            fmt::format("for (int32_t {0} = 0; {0} < {1}; ++{0}) {{", values_[id].text, immediate));
        ++depth_;
        break;
      case Op::exit_if:
        line(fmt::format("if ({}) break;", values_[a].as_condition()));
        break;
      default:
        --depth_;
        line("}");
    }
  }

  const Kernel& kernel_;
  const std::vector<CodeRange>& ranges_;
  const std::vector<Lowered>& lowered_;
  Names& names_;
  PortPrinter& ports_;
  TablePrinter& tables_;
  std::vector<Expression> values_;
  std::vector<bool> used_inputs_;
  bool used_features_ = false;
  std::vector<int> effects_before_;  // An expression never moves past a write or a loop's edge.
  std::map<std::string_view, int> counts_;
  std::string text_;
  int depth_ = 1;
};

}  // namespace

std::string print_body(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                       Names& names, PortPrinter& ports, TablePrinter& tables) {
  return BodyPrinter(proven, lowered, names, ports, tables).print();
}

}  // namespace bitbudget::exporting
