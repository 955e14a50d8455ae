#include <fmt/core.h>

#include <bitbudget/error.hpp>

#include "command.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

/// An offer of any of the four kinds.
struct Entry {
  std::string kind;
  std::string name;
  std::string summary;
  std::vector<Option> options;
};

std::vector<Entry> entries_of(const Offers& offers) {
  std::vector<Entry> entries;
  const auto add = [&](const char* kind, const auto& list) {
    for (const auto& offer : list)
      entries.push_back({kind, offer.name, offer.summary, offer.options});
  };
  add("target", offers.targets);
  add("approximator", offers.approximators);
  add("error model", offers.error_models);
  add("cost model", offers.cost_models);
  return entries;
}

const char* type_text(Option::Type type) {
  switch (type) {
    case Option::Type::number:
      return "number";
    case Option::Type::integer:
      return "integer";
    case Option::Type::flag:
      return "flag";
    case Option::Type::text:
      return "text";
    case Option::Type::path:
      return "path";
    case Option::Type::pairs:
      return "pairs of numbers";
    case Option::Type::numbers:
      return "list of numbers";
    case Option::Type::texts:
      return "list of texts";
    case Option::Type::tables:
      return "list of tables";
    case Option::Type::parameter:
      return "parameter";
  }
  return "unknown";
}

std::string entry_text(const Entry& entry) {
  std::vector<Row> rows;
  if (!entry.options.empty()) rows.push_back({"", "option", "type", "default", "meaning"});
  for (const Option& option : entry.options) {
    const char* const absent = option.type == Option::Type::parameter ? "optimized" : "none";
    rows.push_back({"", option.name, type_text(option.type),
                    option.fallback.empty() ? absent : option.fallback, option.help});
  }
  return fmt::format("{} ({}): {}\n{}", entry.name, entry.kind, entry.summary, aligned(rows));
}

Status run_plugins(const Arguments& arguments) {
  const Registry registry = load_plugins(arguments);
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const Entry& entry : entries_of(registry.offers())) {
    names.push_back(entry.name);
    if (arguments.operands().empty()) {
      texts.push_back(entry_text(entry));
    } else if (arguments.operands().front() == entry.name) {
      texts.push_back(
          fmt::format("{}  from {}\n", entry_text(entry), registry.origin(entry.name).string()));
    }
  }
  if (texts.empty() && !arguments.operands().empty()) {
    throw InputError(fmt::format("no plugin offers '{}'; there are {}",
                                 arguments.operands().front(), joined(names, ", ")));
  }
  fmt::print("{}", joined(texts, "\n"));
  return Status::done;
}

}  // namespace

Command plugins_command() {
  return {.name = "plugins",
          .operands = "[NAME]",
          .summary = "List what is loaded, with each option's type, default and meaning.",
          .run = run_plugins};
}

}  // namespace bitbudget::app
