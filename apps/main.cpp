#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cstdio>

#include "command.hpp"
#include "scenario_arguments.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.insert(flags.end(), {{"threads", "N", "How many threads to use (default: one per core)"},
                             {"plugin-dir", "DIR", "Load this folder's plugins too", true},
                             {"quiet,q", "", "Print only results and errors"},
                             {"help,h", "", "Show this help"},
                             {"version", "", "Show the version"}});
  return flags;
}

std::string overview(const std::vector<Command>& commands) {
  std::vector<Row> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) rows.push_back({"", command.name, command.summary});
  return fmt::format(
      "Usage: bitbudget COMMAND [OPTIONS]\n\n{}\n"
      "Example: bitbudget fit --formula 'sin(x)' --range 0:pi/2 --max-error 1e-4\n"
      "`bitbudget COMMAND --help` lists a command's options.\n",
      aligned(rows));
}

Status print_version() {
  fmt::print("bitbudget {}\n", BITBUDGET_VERSION);
  return Status::done;
}

Status run_command(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Flag> flags = flags_of(command);
  const Arguments arguments(words, flags);
  const std::string usage =
      fmt::format("bitbudget {} {} [OPTIONS]", command.name, command.operands);
  if (arguments.has("help")) {
    fmt::print("Usage: {}\n{}\n\n{}", usage, command.summary, describe_flags(flags));
    return Status::done;
  }
  if (arguments.has("version")) return print_version();
  if (arguments.operands().size() > command.most_operands) {
    throw InputError(
        fmt::format("'{}' is one argument too many; quote any value with spaces. Usage: {}",
                    arguments.operands()[command.most_operands], usage));
  }
  if (arguments.has("threads")) omp_set_num_threads(arguments.whole_number("threads", 1, 1024));
  return command.run(arguments);
}

Status dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands{fit_command(),  plan_command(),    compare_command(),
                                      eval_command(), plugins_command(), check_plugin_command()};
  // Common flags may come before the command's name.
  const auto first = words.begin();
  auto word = first;
  while (word != words.end() &&
         (word->starts_with('-') ||
          (word != first &&
           (word[-1] == "--threads" || word[-1] == "--plugin-dir" || word[-1] == "--set")))) {
    ++word;
  }
  if (word == words.end() || *word == "help") {
    const auto typed = [&](const char* flag) { return std::ranges::count(words, flag) > 0; };
    if (typed("--version")) return print_version();
    const bool asked = typed("--help") || typed("-h") || typed("help");
    fmt::print(asked ? stdout : stderr, "{}", overview(commands));
    return asked ? Status::done : Status::bad_input;
  }

  const auto command = std::ranges::find(commands, *word, &Command::name);
  if (command == commands.end()) {
    throw InputError(fmt::format("'{}' is no command\n\n{}", *word, overview(commands)));
  }
  words.erase(word);
  return run_command(*command, words);
}

Status run_and_report(const std::vector<std::string>& words) {
  try {
    const Status status = dispatch(words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw InputError("standard output cannot be written");
    return status;
  } catch (const InputError& error) {
    print_message(without_command_line_numbers(error.what()));
  } catch (const std::bad_alloc&) {
    print_message("out of memory; loosen the goal, or lower --threads");
  } catch (const std::exception& error) {
    print_message(fmt::format("the run failed: {}", error.what()));
  } catch (...) {
    print_message("the run failed: a plugin threw something that is no std::exception");
  }
  return Status::bad_input;
}

}  // namespace
}  // namespace bitbudget::app

int main(int argc, char** argv) {
  return static_cast<int>(bitbudget::app::run_and_report({argv + 1, argv + argc}));
}
