#include <bitbudget/formula.hpp>
#include <bitbudget/plugin.hpp>

namespace bitbudget {
namespace {

constexpr std::size_t most_inputs = 6;

/// Each output is a formula of the inputs.
class FormulaTarget final : public Target {
 public:
  FormulaTarget(const Scenario& scenario, const Settings& settings)
      : signature_{scenario.inputs, scenario.outputs} {
    if (scenario.inputs.empty()) settings.refuse({}, "add an [[input]] with a name and a range");
    if (scenario.outputs.empty())
      settings.refuse({}, "add an [[output]] with a name and a formula");
    if (scenario.inputs.size() > most_inputs) {
      throw InputError(scenario.inputs[most_inputs].where + ": input: a formula takes at most " +
                       std::to_string(most_inputs) + " inputs; remove one");
    }
    std::vector<std::string> variables;
    for (const Input& input : scenario.inputs) {
      if (!input.formula.empty()) {
        throw InputError(input.formula_where +
                         ": input.formula: this target has no columns to compute an input from; "
                         "move the formula under [[output]]");
      }
      variables.push_back(input.name);
    }
    for (const Output& output : scenario.outputs) {
      const std::string place = output.formula_where + ": output.formula: ";
      if (output.formula.empty()) {
        throw InputError(place + "missing for '" + output.name + "'; add formula = \"...\"");
      }
      try {
        formulas_.emplace_back(output.formula, variables);
      } catch (const InputError& error) {
        throw InputError(place + error.what());
      }
    }
  }

  [[nodiscard]] Signature signature() const override { return signature_; }

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    Columns outputs;
    for (const Formula& formula : formulas_) {
      formula.evaluate(inputs, outputs.emplace_back(row_count(inputs)));
    }
    return outputs;
  }

 private:
  Signature signature_;
  std::vector<Formula> formulas_;
};

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  offers.targets.push_back(
      {.name = "formula",
       .summary = "Each output is a formula of 1 to 6 inputs.",
       .make = [](const bitbudget::Scenario& scenario, const bitbudget::Settings& settings) {
         return std::make_unique<bitbudget::FormulaTarget>(scenario, settings);
       }});
}
