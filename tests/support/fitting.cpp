#include "support/fitting.hpp"

#include <algorithm>

namespace bitbudget::testing {

const Registry& registry() {
  static const Registry standard = Registry::standard();
  return standard;
}

Scenario scenario_of(const std::string& toml, const std::vector<std::string>& assignments) {
  return parse_scenario(toml, "case.toml", assignments);
}

Design fit(const std::string& toml, const std::vector<std::string>& assignments) {
  const Contestant winner =
      Optimizer(scenario_of(toml, assignments), registry()).fit().contestants.front();
  if (!winner.reached) throw std::runtime_error("the goal was not reached. " + winner.reason);
  return *winner.design;
}

double number_of(const std::vector<Setting>& settings, const std::string& name) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return std::get<double>(settings.at(found - settings.begin()).value);
}

const Table& table_of(const Design& design, const std::string& name) {
  const auto& tables = design.proven.kernel.tables;
  return tables.at(std::ranges::find(tables, name, &Table::name) - tables.begin());
}

}  // namespace bitbudget::testing
