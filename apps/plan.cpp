#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/optimizer.hpp>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "scenario_arguments.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

using Json = nlohmann::ordered_json;

Json settings_json(const std::vector<Setting>& settings) {
  Json object = Json::object();
  for (const Setting& setting : settings) {
    std::visit([&](const auto& value) { object[setting.name] = value; }, setting.value);
  }
  return object;
}

std::string plans_json(const std::vector<Plan>& plans) {
  Json list = Json::array();
  for (const Plan& plan : plans) {
    list.push_back({{"approximator", plan.approximator},
                    {"parameters", settings_json(plan.parameters)},
                    {"cost", plan.cost},
                    {"error", plan.error},
                    {"marginal_gain", settings_json(plan.marginal_gain)},
                    {"output_information", plan.output_information},
                    {"feasible", plan.feasible}});
  }
  return list.dump(2) + '\n';
}

std::string plan_table(const Plan& plan, const CostUnit& unit) {
  std::vector<Row> rows{
      {"", "parameter", "value", fmt::format("marginal gain (error/{})", unit.name)}};
  for (const Setting& parameter : plan.parameters) {
    const auto gain = std::ranges::find(plan.marginal_gain, parameter.name, &Setting::name);
    rows.push_back({"", parameter.name, value_text(parameter),
                    gain == plan.marginal_gain.end() ? "" : value_text(*gain)});
  }
  return fmt::format("{}{}\n  cost {} {}, error {}, output information {:.2f} bit\n{}",
                     plan.approximator, plan.feasible ? "" : " (misses the goal)",
                     number_text(plan.cost), unit.name, number_text(plan.error),
                     plan.output_information, aligned(rows));
}

Status run_plan(const Arguments& arguments) {
  const Scenario scenario = scenario_from(arguments);
  const Registry registry = load_plugins(arguments);
  const Optimizer optimizer(scenario, registry);
  const std::vector<Plan> plans = optimizer.plan();

  std::vector<std::string> tables;
  tables.reserve(plans.size());
  for (const Plan& plan : plans) tables.push_back(plan_table(plan, optimizer.cost_unit()));
  fmt::print("{}", arguments.has("json") ? plans_json(plans) : joined(tables, "\n"));
  if (std::ranges::any_of(plans, &Plan::feasible)) return Status::done;
  print_message(
      "no plan reaches the goal, and these come nearest; allow a larger error or a larger budget");
  return Status::goal_missed;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .operands = "[SCENARIO]",
          .summary = "Show the optimum in real numbers, and each parameter's marginal gain.",
          .flags = with_scenario_flags({{"json", "", "Print the plans as JSON"}}),
          .run = run_plan};
}

}  // namespace bitbudget::app
