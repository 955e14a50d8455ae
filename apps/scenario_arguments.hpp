#pragma once

#include <bitbudget/scenario.hpp>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace bitbudget::app {

/// A command's own flags, followed by those that state or amend a scenario.
std::vector<Flag> with_scenario_flags(std::vector<Flag> flags);

/// From the file that the operand names, or from `--formula`. Throws InputError.
Scenario scenario_from(const Arguments& arguments);

struct StatedScenario {
  Scenario scenario;
  std::string wording;  ///< The flags that state or amend it, apart from `--approximator`.
  std::string file;     ///< Empty for a one-liner.
};

/// One for each operand, or one from `--formula`. Throws InputError.
std::vector<StatedScenario> scenarios_from(const Arguments& arguments, bool needs_goal);

/// A one-liner becomes TOML that the user never sees, so its line numbers would only puzzle.
std::string without_command_line_numbers(std::string message);

}  // namespace bitbudget::app
