#include "scenario_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <bitbudget/table_reader.hpp>
#include <cctype>

#include "text.hpp"

namespace bitbudget::app {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view command_line = "command line";

std::vector<Flag> one_liner_flags() {
  return {
      {"formula", "[NAME=]EXPR", "An output, in place of a scenario file", true},
      {"data", "FILE", "A table of samples, in place of a scenario file"},
      {"input", "COLUMN", "A column of --data that is an input", true},
      {"target", "COLUMN", "A column of --data that is an output", true},
      {"range", "[NAME=]LOW:HIGH", "One per variable, by name or in order of appearance", true},
      {"input-type", "[NAME=]TYPE", "f32 (default), f64, u1 to u32, or i2 to i32", true},
      {"input-step", "[NAME=]STEP", "An integer code stands for (code - zero) * step", true},
      {"input-zero", "[NAME=]CODE", "The code that stands for 0", true},
      {"outside", "[NAME=]RULE", "clamp (default) or wrap an input outside its range", true},
      {"output-type", "[NAME=]TYPE", "As --input-type", true},
      {"output-step", "[NAME=]STEP", "As --input-step", true},
      {"output-zero", "[NAME=]CODE", "As --input-zero", true},
  };
}

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char letter : text) {
    const bool plain = letter != '"' && letter != '\\' && std::iscntrl(letter) == 0;
    result += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\u{:04x}", letter);
  }
  return result + '"';
}

struct Named {
  std::string name;  ///< Empty if the text began with none.
  std::string text;
};

/// Splits "y = x^2", but neither "x == 1" nor "x <= 1".
Named split_name(const std::string& word) {
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  const std::string name(word.begin(), std::ranges::find_if_not(word, in_name));
  const std::size_t sign = word.find_first_not_of(' ', name.size());
  if (name.empty() || sign == std::string::npos || word[sign] != '=' || word[sign + 1] == '=') {
    return {"", word};
  }
  return {name, word.substr(sign + 1)};
}

/// A flag's value for each port; empty for none. Named values go to their ports and the others go
/// to the remaining ports in order, where a lone one may be `shared` by all.
Words per_port(const Arguments& arguments, const std::string& flag, const Words& ports,
               bool shared) {
  Words result(ports.size());
  Words unnamed;
  for (const std::string& word : arguments.values(flag)) {
    const Named value = split_name(word);
    if (value.text.empty()) throw InputError(fmt::format("--{} {}: give a value", flag, word));
    if (value.name.empty()) {
      unnamed.push_back(word);
      continue;
    }
    const std::size_t port = std::ranges::find(ports, value.name) - ports.begin();
    if (port == ports.size() || !result[port].empty()) {
      throw InputError(
          fmt::format("--{} {}: name each of {} at most once", flag, word, joined(ports, ", ")));
    }
    result[port] = value.text;
  }
  if (unnamed.empty()) return result;

  const std::size_t open = std::ranges::count(result, "");
  if (shared && unnamed.size() == 1 && open > 1) unnamed.resize(open, std::string(unnamed[0]));
  if (unnamed.size() != open) {
    throw InputError(fmt::format("--{}: give one for each of {}, in this order or as NAME=VALUE",
                                 flag, joined(ports, ", ")));
  }
  auto next = unnamed.begin();
  for (std::string& value : result) {
    if (value.empty()) value = *next++;
  }
  return result;
}

/// Adds `key`, from `--flag`, to each port's table.
void add_key(Words& tables, const Arguments& arguments, const Words& ports, const std::string& flag,
             const std::string& key) {
  const Words values = per_port(arguments, flag, ports, true);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!values[i].empty()) tables[i] += fmt::format("{} = {}\n", key, toml_string(values[i]));
  }
}

/// One TOML table per port. `side` is "input" or "output".
Words port_tables(const Arguments& arguments, const std::string& side, const Words& ports) {
  Words tables;
  for (const std::string& port : ports) {
    tables.push_back(fmt::format("[[{}]]\nname = {}\n", side, toml_string(port)));
  }
  for (const char* key : {"type", "step", "zero"})
    add_key(tables, arguments, ports, side + '-' + key, key);
  return tables;
}

std::string input_tables(const Arguments& arguments, const Words& variables) {
  Words tables = port_tables(arguments, "input", variables);
  add_key(tables, arguments, variables, "outside", "outside");
  const Words ranges = per_port(arguments, "range", variables, false);
  const Words types = per_port(arguments, "input-type", variables, true);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const std::string& range = ranges[i];
    if (range.empty() && types[i].empty() && !arguments.has("data")) {
      throw InputError(fmt::format(
          "the formula's variable {0} has no range; add --range {0}=LOW:HIGH", variables[i]));
    }
    if (range.empty()) continue;
    if (std::ranges::count(range, ':') != 1 || range.starts_with(':') || range.ends_with(':')) {
      throw InputError(
          fmt::format("--range {}: write it as LOW:HIGH, such as -1:1 or 0:pi/2", range));
    }
    const std::size_t colon = range.find(':');
    tables[i] += fmt::format("range = [{}, {}]\n", toml_string(range.substr(0, colon)),
                             toml_string(range.substr(colon + 1)));
  }
  return joined(tables, "");
}

/// In order of appearance. A constant gets an x to be a function of.
Words variables_in(const std::vector<Named>& formulas) {
  Words variables;
  for (const Named& formula : formulas) {
    try {
      for (const std::string& variable : Formula::variables_of(formula.text)) {
        if (std::ranges::count(variables, variable) == 0) variables.push_back(variable);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("--formula: {}", error.what()));
    }
  }
  return variables.empty() ? Words{"x"} : variables;
}

std::string data_toml(const Arguments& arguments) {
  if (arguments.has("formula"))
    throw InputError("give --data or --formula; formulas on columns go in a scenario file");
  Words inputs = arguments.values("input");
  Words outputs = arguments.values("target");
  Words columns = inputs;
  columns.insert(columns.end(), outputs.begin(), outputs.end());
  if (inputs.empty() || outputs.empty())
    throw InputError("--data needs --input COLUMN and --target COLUMN, each at least once");

  const TableReader table(arguments.value("data"), columns);
  std::vector<bool> taken(table.names().size());
  for (const std::string& column : columns) {
    const std::size_t place = table.column(column);
    if (taken[place])
      throw InputError(
          fmt::format("column '{}' is named twice; give it to one --input or --target", column));
    taken[place] = true;
  }
  for (std::string& name : inputs) name = table.port_name(name);
  for (std::string& name : outputs) name = table.port_name(name);
  return fmt::format("[target]\nkind = 'samples'\nfile = {}\n",
                     toml_string(arguments.value("data"))) +
         input_tables(arguments, inputs) + joined(port_tables(arguments, "output", outputs), "");
}

std::string formula_toml(const Arguments& arguments) {
  if (arguments.has("input") || arguments.has("target"))
    throw InputError(
        "--input and --target name columns of --data FILE, and do not go with --formula");
  std::vector<Named> formulas;
  for (const std::string& word : arguments.values("formula")) formulas.push_back(split_name(word));
  const Words variables = variables_in(formulas);

  Words outputs;
  for (const Named& formula : formulas) {
    std::string name = std::ranges::count(variables, "y") == 0 ? "y" : "result";
    if (formulas.size() > 1) name += std::to_string(outputs.size() + 1);
    outputs.push_back(formula.name.empty() ? name : formula.name);
  }
  Words tables = port_tables(arguments, "output", outputs);
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    tables[i] += fmt::format("formula = {}\n", toml_string(formulas[i].text));
  }
  return input_tables(arguments, variables) + joined(tables, "");
}

/// The flags that are short for a `--set`, as TOML's dotted keys.
Words shorthands(const Arguments& arguments) {
  Words lines;
  for (const auto& [flag, key] : {std::pair{"name", "name"},
                                  {"max-error", "goal.max_error"},
                                  {"budget", "goal.budget"},
                                  {"cost", "goal.cost"}}) {
    if (arguments.has(flag))
      lines.push_back(fmt::format("{}={}", key, toml_string(arguments.value(flag))));
  }
  Words approximators = arguments.values("approximator");
  for (std::string& name : approximators) name = toml_string(name);
  if (!approximators.empty()) {
    lines.push_back(fmt::format("goal.approximators=[{}]", joined(approximators, ",")));
  }
  return lines;
}

Scenario one_liner(const Arguments& arguments, const Words& assignments) {
  const bool has_data = arguments.has("data");
  if (!has_data && !arguments.has("formula")) {
    throw InputError(
        "give a scenario file, or --formula 'sin(x)' --range 0:pi/2 --max-error 1e-4, or --data "
        "FILE --input COLUMN --target COLUMN --max-error 0.1");
  }
  if (!arguments.has("max-error") && !arguments.has("budget") && assignments.empty()) {
    throw InputError("give a goal, such as --max-error 1e-4 or --budget '128 B'");
  }
  Words lines = shorthands(arguments);
  if (!arguments.has("name")) {
    lines.push_back("name=" + toml_string(has_data ? name_from_file(arguments.value("data"))
                                                   : "approximation"));
  }
  lines.push_back(has_data ? data_toml(arguments) : formula_toml(arguments));
  return parse_scenario(joined(lines, "\n"), command_line, assignments);
}

Scenario from_file(const std::string& file, const Arguments& arguments, const Words& assignments) {
  for (const Flag& flag : one_liner_flags()) {
    if (arguments.has(flag.name)) {
      throw InputError(fmt::format(
          "--{} does not go with a scenario file, which '{}' is taken for; change a file's keys "
          "with --set, and quote any value with spaces",
          flag.name, file));
    }
  }
  Words all = shorthands(arguments);
  all.insert(all.end(), assignments.begin(), assignments.end());
  return read_scenario(file, all);
}

}  // namespace

std::vector<Flag> with_scenario_flags(std::vector<Flag> flags) {
  flags.insert(flags.end(),
               {{"max-error", "ERROR", "Seek the least cost for this error"},
                {"budget", "SIZE", "Seek the least error for this size, such as '128 B'"},
                {"cost", "MODEL", "What a size counts: flash (default) or bits"},
                {"approximator", "NAME", "Let only these compete", true},
                {"name", "NAME", "Of the C function and its files"},
                {"set", "KEY=VALUE", "Change any key of the scenario: goal.seed=1", true}});
  for (Flag& flag : one_liner_flags()) flags.push_back(std::move(flag));
  return flags;
}

Scenario scenario_from(const Arguments& arguments) {
  return scenarios_from(arguments, true).front().scenario;
}

std::vector<StatedScenario> scenarios_from(const Arguments& arguments, bool needs_goal) {
  Words assignments = arguments.values("set");
  if (!needs_goal) assignments.emplace_back("goal.budget=1TB");  // A scenario must state some goal.
  std::string wording;
  for (const Flag& flag : with_scenario_flags({})) {
    if (flag.name == "approximator") continue;
    for (const std::string& value : arguments.values(flag.name))
      wording += flag.name + toml_string(value);
  }
  if (arguments.operands().empty()) return {{one_liner(arguments, assignments), wording}};
  std::vector<StatedScenario> scenarios;
  for (const std::string& file : arguments.operands())
    scenarios.push_back({from_file(file, arguments, assignments), wording, file});
  return scenarios;
}

std::string without_command_line_numbers(std::string message) {
  const std::string place = fmt::format("{}:", command_line);
  for (std::size_t at = message.find(place); at != std::string::npos;
       at = message.find(place, at + 1)) {
    const std::size_t colon = at + command_line.size();
    const std::size_t end = message.find_first_not_of("0123456789", colon + 1);
    if (end != colon + 1) message.erase(colon, end - colon);
  }
  return message;
}

}  // namespace bitbudget::app
