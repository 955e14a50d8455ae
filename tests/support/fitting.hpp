#pragma once

#include <bitbudget/optimizer.hpp>
#include <string>
#include <vector>

namespace bitbudget::testing {

/// The project's own plugins, loaded once.
const Registry& registry();

Scenario scenario_of(const std::string& toml, const std::vector<std::string>& assignments = {});

/// The winner. Throws if it does not reach the goal.
Design fit(const std::string& toml, const std::vector<std::string>& assignments = {});

double number_of(const std::vector<Setting>& settings, const std::string& name);
const Table& table_of(const Design& design, const std::string& name);

}  // namespace bitbudget::testing
