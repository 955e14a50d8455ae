#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <bitbudget/scenario.hpp>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>

#include "base/input_file.hpp"
#include "base/words.hpp"
#include "scenario/c_names.hpp"

namespace bitbudget {
namespace {

using Type = Option::Type;

std::vector<Option> scenario_options() {
  return {{"name", Type::text, "", "The C function's name."},
          {"target", Type::tables, "", "What is to be approximated."},
          {"input", Type::tables, "", "One per argument."},
          {"output", Type::tables, "", "One per result."},
          {"goal", Type::tables, "", "The error limit or the budget."},
          {"approximator", Type::tables, "", "One table of options per approximator."}};
}

std::vector<Option> port_options(std::vector<Option> own) {
  own.insert(own.begin(), {{"name", Type::text, "", "Variable, column and C argument."},
                           {"type", Type::text, "'f32'", "f32, f64, u1 to u32 or i2 to i32."},
                           {"step", Type::number, "", "The real size of one code."},
                           {"zero", Type::number, "", "The code that stands for 0."},
                           {"formula", Type::text, "", "The port's value."}});
  return own;
}

std::vector<Option> input_options() {
  return port_options({{"range", Type::numbers, "", "Where the error limit holds."},
                       {"outside", Type::text, "'clamp'", "clamp or wrap."}});
}

std::vector<Option> output_options() {
  return port_options(
      {{"max_error", Type::number, "", "This output's own limit."},
       {"modulo", Type::number, "", "Errors are taken around a circle of this size."},
       {"max_relative_error", Type::number, "", "Its limit as a share of the true value."},
       {"monotonic", Type::text, "", "rising or falling."},
       {"exact", Type::pairs, "", "Points that it must hit."},
       {"bounds", Type::numbers, "", "What it never leaves."}});
}

std::vector<Option> goal_options() {
  return {{"max_error", Type::number, "", "The largest absolute error."},
          {"budget", Type::text, "", "The largest size."},
          {"max_instructions", Type::number, "", "For one call, at worst."},
          {"symmetry", Type::flag, "true", "Whether designs may fold the target."},
          {"metric", Type::text, "'max'", "max or rms."},
          {"weight", Type::text, "", "How often each input occurs, for rms."},
          {"cost", Type::text, "'flash'", "The cost model."},
          {"error_model", Type::text, "'calibrated'", "The error model."},
          {"approximators", Type::texts, "[]", "Which may compete."},
          {"equal_bits", Type::flag, "false", "One width for all parameter groups."},
          {"seed", Type::integer, "0", "Of every random choice."}};
}

/// As Settings::checked, but a key of another table is sent there.
Settings checked(const Settings& table, const std::vector<Option>& options) {
  const std::pair<const char*, std::vector<Option>> homes[] = {
      {"above the first table", scenario_options()},
      {"under [goal]", goal_options()},
      {"under [[output]]", output_options()},
      {"under [[input]]", input_options()}};
  for (const std::string& key : table.keys()) {
    if (std::ranges::count(options, key, &Option::name) > 0) continue;
    std::string places;
    for (const auto& [place, known] : homes) {
      if (std::ranges::count(known, key, &Option::name) == 0) continue;
      places += fmt::format("{}{}", places.empty() ? "" : " or ", place);
    }
    if (!places.empty()) table.refuse(key, "unknown key here; it belongs " + places);
  }
  return table.checked(options);
}

std::optional<double> positive(const Settings& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  const double value = table.number(key);
  if (value <= 0) table.refuse(key, fmt::format("expected a positive number, not {}", value));
  return value;
}

template <class Kind>
Kind read_port(const Settings& table, std::set<std::string>& taken) {
  Kind port;
  port.where = table.where();
  port.formula_where = table.where("formula");
  port.name = table.text("name");
  if (!is_argument_name(port.name)) {
    table.refuse("name", fmt::format("'{}' cannot name an argument in C and C++; try '{}'",
                                     port.name, function_name_from(port.name)));
  }
  if (!taken.insert(port.name).second) {
    table.refuse("name", fmt::format("two ports are named '{}'; rename one", port.name));
  }
  const std::optional<PortType> type = PortType::parse(table.text("type"));
  if (!type) {
    table.refuse("type", fmt::format("unknown type '{}'; choose f32, f64, u1 to u32 or i2 to i32",
                                     table.text("type")));
  }
  port.type = *type;
  for (const char* key : {"step", "zero"}) {
    if (table.has(key) && !type->is_integer()) {
      table.refuse(key, "only integer types have this; remove it, or set a type such as \"i16\"");
    }
  }
  port.step = positive(table, "step").value_or(1);
  if (table.has("zero")) port.zero = table.number("zero");
  if (table.has("formula")) port.formula = table.text("formula");
  return port;
}

Interval read_interval(const Settings& table, std::string_view key) {
  const std::vector<double> ends = table.numbers(key);
  if (ends.size() != 2) table.refuse(key, "expected two numbers, [low, high], such as [0, 1.5]");
  if (ends[0] >= ends[1]) {
    table.refuse(key, fmt::format("[{}, {}] is empty; write [low, high] with low below high",
                                  ends[0], ends[1]));
  }
  if (!std::isfinite(ends[1] - ends[0])) table.refuse(key, "too wide to compute with; narrow it");
  return {ends[0], ends[1]};
}

Input read_input(const Settings& table, std::set<std::string>& taken) {
  auto input = read_port<Input>(table, taken);
  if (table.has("range")) input.range = read_interval(table, "range");
  input.wraps = table.choice("outside", std::vector<std::string>{"clamp", "wrap"}) == 1;
  return input;
}

Output read_output(const Settings& table, std::set<std::string>& taken) {
  auto output = read_port<Output>(table, taken);
  output.max_error = positive(table, "max_error");
  output.modulo = positive(table, "modulo");
  output.max_relative_error = positive(table, "max_relative_error");
  if (output.max_relative_error >= 1)
    table.refuse("max_relative_error", "is a share of the true value; write 0.01 for 1%");
  if (table.has("monotonic")) {
    output.monotonic =
        table.choice("monotonic", std::vector<std::string>{"rising", "falling"}) == 0 ? 1 : -1;
  }
  if (table.has("exact")) output.exact = table.pairs("exact");
  if (table.has("bounds")) output.bounds = read_interval(table, "bounds");
  return output;
}

Goal read_goal(const Settings& table) {
  Goal goal{.settings = table,
            .max_error = positive(table, "max_error"),
            .cost = table.text("cost"),
            .error_model = table.text("error_model"),
            .equal_bits = table.flag("equal_bits"),
            .seed = static_cast<std::uint64_t>(
                table.integer("seed", 0, std::numeric_limits<long>::max())),
            .max_instructions = positive(table, "max_instructions"),
            .symmetry = table.flag("symmetry")};
  goal.is_rms = table.choice("metric", std::vector<std::string>{"max", "rms"}) == 1;
  if (table.has("weight")) {
    if (!goal.is_rms) table.refuse("weight", "goes with metric = \"rms\"; add that, or remove it");
    goal.weight = table.text("weight");
  }
  for (const std::string& name : table.texts("approximators")) {
    if (std::ranges::count(goal.approximators, name) == 0) goal.approximators.push_back(name);
  }
  try {
    if (table.has("budget")) goal.budget_bits = parse_size(table.text("budget"));
  } catch (const InputError& error) {
    table.refuse("budget", error.what());
  }
  return goal;
}

void require_goal(const Scenario& scenario) {
  if (scenario.goal.max_error || scenario.goal.budget_bits) return;
  const auto limited = [](const Output& output) {
    return output.max_error || output.max_relative_error;
  };
  if (std::ranges::none_of(scenario.outputs, limited)) {
    scenario.goal.settings.refuse(
        {}, "there is no goal; under [goal], add max_error = 1e-3 or budget = \"128 B\"");
  }
  for (const Output& output : scenario.outputs) {
    if (limited(output)) continue;
    throw InputError(fmt::format("{}: output '{}' has no limit; add max_error here or under [goal]",
                                 output.where, output.name));
  }
}

std::string read_name(const Settings& root, const std::filesystem::path& origin) {
  if (!root.has("name")) return function_name_from(origin.stem().string());
  std::string name = root.text("name");
  if (!is_function_name(name)) {
    root.refuse("name", fmt::format("'{}' is no identifier, or C, C++ or their libraries reserve "
                                    "it; try '{}'",
                                    name, function_name_from(name)));
  }
  return name;
}

}  // namespace

Scenario read_scenario(const std::filesystem::path& file,
                       std::span<const std::string> assignments) {
  std::ostringstream text;
  text << open_input(file).rdbuf();
  return parse_scenario(text.str(), file, assignments);
}

Scenario parse_scenario(std::string_view toml, const std::filesystem::path& origin,
                        std::span<const std::string> assignments) {
  Settings root = Settings::parse(toml, origin);
  for (const std::string& assignment : assignments) root = root.with(assignment);
  root = checked(root, scenario_options());

  Scenario scenario{.name = read_name(root, origin)};
  const Settings target = root.table("target");
  if (target.has("kind")) scenario.target_kind = target.text("kind");
  scenario.target = target.without("kind");

  std::set<std::string> port_names;
  for (const Settings& table : root.tables("input")) {
    scenario.inputs.push_back(read_input(checked(table, input_options()), port_names));
  }
  for (const Settings& table : root.tables("output")) {
    scenario.outputs.push_back(read_output(checked(table, output_options()), port_names));
  }
  scenario.goal = read_goal(checked(root.table("goal"), goal_options()));
  require_goal(scenario);

  scenario.approximators = root.table("approximator");
  for (const std::string& name : scenario.approximators.keys()) {
    try {
      void(scenario.approximators.table(name));
    } catch (const InputError&) {
      scenario.approximators.refuse(name, "options go in one table [approximator.NAME] each");
    }
  }
  return scenario;
}

double parse_size(std::string_view text) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"bit", 1},  {"bits", 1},         {"kbit", 1e3}, {"B", 8},
      {"byte", 8}, {"bytes", 8},        {"kB", 8e3},   {"KiB", 8 * 0x1p10},
      {"MB", 8e6}, {"MiB", 8 * 0x1p20}, {"GB", 8e9},   {"TB", 8e12}};
  text = trimmed(text);
  const std::size_t split = text.find_last_of("0123456789.) ") + 1;
  const auto* unit = std::ranges::find(units, text.substr(split), [](auto u) { return u.first; });
  if (split == 0 || unit == std::end(units)) {
    throw InputError(fmt::format(
        "'{}' is no size; write a number and a unit, such as \"128 B\": bit, B, kB (1000 B), "
        "KiB (1024 B), MB or MiB",
        text));
  }
  const double bits = Formula::constant(std::string(text.substr(0, split))) * unit->second;
  if (bits <= 0 || !std::isfinite(bits)) {
    throw InputError(fmt::format("the size '{}' must be positive and finite", text));
  }
  return bits;
}

}  // namespace bitbudget
