#pragma once

#include <bitbudget/registry.hpp>
#include <cstddef>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace bitbudget::app {

enum class Status { done = 0, goal_missed = 1, check_failed = 1, bad_input = 2 };

struct Command {
  std::string name;
  std::string operands;  ///< As the usage line shows them.
  std::string summary;
  std::size_t most_operands = 1;
  std::vector<Flag> flags;  ///< Beside the common ones.
  Status (*run)(const Arguments&) = nullptr;
};

Command fit_command();
Command plan_command();
Command compare_command();
Command eval_command();
Command plugins_command();
Command check_plugin_command();

/// The standard plugins, and those of every `--plugin-dir`.
inline Registry load_plugins(const Arguments& arguments) {
  Registry registry = Registry::standard();
  for (const std::string& folder : arguments.values("plugin-dir")) registry.load_folder(folder);
  return registry;
}

}  // namespace bitbudget::app
