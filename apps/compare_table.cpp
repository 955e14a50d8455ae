#include "compare_table.hpp"

#include <fmt/core.h>

#include "text.hpp"

namespace bitbudget::app {
namespace {

std::string goal_text(const Aim& goal) {
  std::vector<std::string> parts;
  if (goal.max_error) parts.push_back(number_text(*goal.max_error));
  if (goal.budget_bits) parts.push_back(number_text(*goal.budget_bits / 8) + " B");
  return joined(parts, ", ");
}

Row cells(const ComparisonRow& row) {
  if (!row.has_design) return {"", row.approximator, goal_text(row.goal), row.reason};
  std::vector<std::string> parameters;
  parameters.reserve(row.parameters.size());
  for (const Setting& setting : row.parameters)
    parameters.push_back(setting.name + '=' + value_text(setting));
  return {row.on_front ? "*" : "",
          row.approximator,
          goal_text(row.goal),
          row.reached ? "yes" : "no",
          number_text(row.cost),
          std::to_string(row.bits),
          std::to_string(row.instructions),
          fmt::format("{:.3g}", row.error),
          row.predicted_error ? fmt::format("{:.3g}", *row.predicted_error) : "",
          joined(parameters, " ")};
}

}  // namespace

std::string compare_table(std::span<const ComparisonRow> rows) {
  std::string text;
  for (auto row = rows.begin(); row != rows.end();) {
    const std::string& scenario = row->scenario;
    std::vector<Row> table{{"", "approximator", "goal", "reached",
                            fmt::format("cost ({})", row->cost_unit), "table bits", "instructions",
                            "error", "predicted", "parameters"}};
    for (; row != rows.end() && row->scenario == scenario; ++row) table.push_back(cells(*row));
    text += fmt::format("{}\n{}\n", scenario, aligned(table));
  }
  return text + "* on the front of cost, error and instructions\n";
}

}  // namespace bitbudget::app
