#include <algorithm>
#include <bitbudget/plugin.hpp>
#include <string>

#include "sampled.hpp"

namespace bitbudget::samples {
namespace {

std::unique_ptr<Target> make_surface(Rows rows) {
  Columns axes;
  std::vector<Interval> spans;
  double combinations = 1;
  for (std::size_t input = 0; input < rows.inputs.size(); ++input) {
    Input& port = rows.ports.inputs[input];
    for (double& value : rows.inputs[input]) value = snapped(port, value);
    settle_range(port, rows.inputs[input], rows.file);
    spans.push_back(span_of(port));
    auto& axis = axes.emplace_back(rows.inputs[input]);
    std::ranges::sort(axis);
    axis.erase(std::unique(axis.begin(), axis.end()), axis.end());
    combinations *= static_cast<double>(axis.size());
  }
  rows.sort();
  merge_repeats(rows, spans);
  const double missing = combinations - static_cast<double>(rows.size());
  if (missing == 0) return make_grid(std::move(rows), std::move(axes));
  if (missing < 0.1 * combinations) {
    rows.warnings.push_back(rows.file + ": the rows lack " +
                            std::to_string(static_cast<long>(missing)) +
                            " of a full grid, so the limit holds at the rows alone");
  }
  return make_scatter(std::move(rows));
}

std::unique_ptr<Target> make_samples(const Scenario& scenario, const Settings& settings) {
  if (scenario.inputs.empty()) settings.refuse({}, "add an [[input]] named after a column");
  if (scenario.outputs.empty()) settings.refuse({}, "add an [[output]] named after a column");
  Rows rows = read_rows(scenario, settings.path("file"));
  return scenario.inputs.size() == 1 ? make_curve(std::move(rows)) : make_surface(std::move(rows));
}

}  // namespace
}  // namespace bitbudget::samples

BITBUDGET_PLUGIN(offers) {
  offers.targets.push_back(
      {.name = "samples",
       .summary = "A curve, a grid or scattered rows, from a table.",
       .options = {{"file", bitbudget::Option::Type::path, "", "The table of rows."}},
       .make = bitbudget::samples::make_samples});
}
