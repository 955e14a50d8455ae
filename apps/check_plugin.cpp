#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitbudget/conformance.hpp>

#include "command.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

Status run_check_plugin(const Arguments& arguments) {
  if (arguments.operands().empty())
    throw InputError("give the plugin's library, such as build/lines.so");
  std::vector<Scenario> scenarios;
  for (const std::string& file : arguments.values("scenario"))
    scenarios.push_back(read_scenario(file));

  const std::vector<Check> checks = check_plugin(arguments.operands().front(), scenarios);
  for (const Check& check : checks) {
    constexpr std::array words{"ok", "FAILED", "skipped"};
    fmt::print("{:8} {}: {}{}{}\n", words.at(static_cast<std::size_t>(check.result)), check.offer,
               check.promise, check.reason.empty() ? "" : ": ", check.reason);
  }
  const auto failed = std::ranges::count(checks, Check::Result::failed, &Check::result);
  if (failed == 0) return Status::done;
  print_message(fmt::format("{} of {} checks failed", failed, checks.size()));
  return Status::check_failed;
}

}  // namespace

Command check_plugin_command() {
  return {.name = "check-plugin",
          .operands = "LIBRARY",
          .summary = "Check that a plugin keeps the promises of its interfaces.",
          .flags = {{"scenario", "FILE", "Check the plugin's target on this scenario", true}},
          .run = run_check_plugin};
}

}  // namespace bitbudget::app
