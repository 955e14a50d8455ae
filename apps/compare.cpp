#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/comparison.hpp>
#include <bitbudget/report.hpp>
#include <limits>

#include "command.hpp"
#include "compare_table.hpp"
#include "output_folder.hpp"
#include "progress_line.hpp"
#include "ranks.hpp"
#include "scenario_arguments.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

using Printer = std::string (*)(std::span<const ComparisonRow>);

Printer printer_from(const Arguments& arguments) {
  const std::string format = arguments.value("format", "table");
  if (format == "table") return compare_table;
  if (format == "csv") return comparison_csv;
  if (format == "json") return comparison_json;
  throw InputError(fmt::format("--format {}: choose table, csv or json", format));
}

std::vector<Aim> ladder_from(const Arguments& arguments) {
  const bool budgets = arguments.has("budgets");
  if (budgets && arguments.has("errors")) throw InputError("give --budgets or --errors, not both");
  const std::string flag = budgets ? "budgets" : "errors";
  const std::string text = arguments.value(flag);
  std::optional<int> steps;
  if (arguments.has("steps")) {
    if (text.find(':') == std::string::npos)
      throw InputError("--steps needs a range, such as --budgets 64B:64kB or --errors 1e-2:1e-6");
    steps = arguments.whole_number("steps", 2, 1000);
  }
  if (!arguments.has(flag)) return {};
  if (arguments.has("budget") || arguments.has("max-error"))
    throw InputError(fmt::format("--{} replaces the goal; drop --budget and --max-error", flag));
  try {
    return budgets ? budget_ladder(text, steps) : error_ladder(text, steps);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{} {}: {}", flag, text, error.what()));
  }
}

std::vector<OutputFile> report_files(const std::string& html = {}) {
  return {{"compare.html", std::string(kReportSignature), html}};
}

std::vector<ComparisonRow> run_with_progress(const Comparison& comparison, Ranks* ranks,
                                             const std::filesystem::path& folder, bool quiet) {
  const ProgressLine progress(quiet);
  return comparison.run({.folder = folder / "compare-points",
                         .progress = [&](const std::string& line) { progress.show(line); },
                         .ranks = ranks});
}

Status run_compare(const Arguments& arguments) {
  const Printer print = printer_from(arguments);
  const std::vector<Aim> ladder = ladder_from(arguments);
  std::vector<ComparedScenario> scenarios;
  for (const StatedScenario& stated : scenarios_from(arguments, ladder.empty()))
    scenarios.push_back({stated.scenario, stated.wording, stated.file});
  const Registry registry = load_plugins(arguments);
  const Comparison comparison(scenarios, ladder, registry);

  // MPI's libraries load only now, so that they are no part of what identifies a saved point.
  const std::unique_ptr<Ranks> ranks = join_ranks();
  const bool leads = !ranks || ranks->rank() == 0;
  const std::filesystem::path folder = arguments.value("output", "bitbudget-out");
  if (leads) check_output(folder, report_files());
  const bool quiet = arguments.has("quiet");
  const std::vector<ComparisonRow> rows = run_with_progress(comparison, ranks.get(), folder, quiet);
  if (!leads) return Status::done;

  fmt::print("{}", print(rows));
  write_output(folder, report_files(comparison_report(rows)));
  if (!quiet) print_message(fmt::format("wrote {}", (folder / "compare.html").string()));
  if (std::ranges::any_of(rows, &ComparisonRow::reached)) return Status::done;
  print_message("no goal was reached; allow a larger error or a larger budget");
  return Status::goal_missed;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .operands = "[SCENARIO...]",
          .summary = "Run every approximator across budgets or error limits.",
          .most_operands = std::numeric_limits<std::size_t>::max(),
          .flags = with_scenario_flags(
              {{"budgets", "LADDER", "Sizes and ranges of them, such as 64B:64kB or 64B,1kB"},
               {"errors", "LADDER", "Error limits and ranges of them, such as 1e-2:1e-6"},
               {"steps", "N", "Rungs per range (default: one per doubling, or per decade)"},
               {"format", "FORMAT", "table (default), csv or json"},
               {"output,o", "DIR", "For the report and saved points (default: bitbudget-out)"}}),
          .run = run_compare};
}

}  // namespace bitbudget::app
