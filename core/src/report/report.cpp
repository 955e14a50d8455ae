#include <fmt/core.h>

#include <bitbudget/footprint.hpp>
#include <bitbudget/report.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/error_map.hpp"
#include "report/page.hpp"

namespace bitbudget {
namespace {

using Json = nlohmann::json;

/// With no `<` left in the JSON, no text can end its element or open a comment.
std::string page_with(std::string_view json) {
  constexpr std::string_view kPlace = "%DATA%";
  std::string escaped;
  for (const char letter : json)
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  std::string page(blank_page());
  return page.replace(page.find(kPlace), kPlace.size(), escaped);
}

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

/// As lists, because JavaScript reorders an object's keys if they look like numbers.
Json pairs(const std::vector<Setting>& settings) {
  Json list = Json::array();
  for (const Setting& setting : settings) {
    std::visit(
        [&](const auto& value) {
          list.push_back(Json::array({setting.name, value}));
        },
        setting.value);
  }
  return list;
}

/// Four digits are more than a plot shows, and keep the page small.
Json shortened(const std::vector<double>& numbers) {
  Json list = Json::array();
  for (const double number : numbers)
    list.push_back(std::isfinite(number) ? Json::parse(fmt::format("{:.4g}", number)) : Json());
  return list;
}

Json design_data(const Design& design) {
  const Footprint size = footprint(design.proven);
  std::vector<Setting> tables;
  tables.reserve(size.tables.size());
  for (std::size_t i = 0; i < size.tables.size(); ++i) {
    tables.push_back(
        {design.proven.kernel.tables.at(i).name, size.tables[i].entries * size.tables[i].bits});
  }
  return {{"errors", design.accuracy.error},
          {"exhaustive", design.accuracy.exhaustive},
          {"bits", size.table_bits()},
          {"flash", flash_bytes(design)},
          {"instructions", std::ceil(size.instructions)},
          {"parameters", pairs(design.parameters)},
          {"tables", pairs(tables)}};
}

Json contestant_data(const Contestant& contestant) {
  Json data = contestant.design ? design_data(*contestant.design) : Json::object();
  data.update({{"approximator", contestant.approximator},
               {"designed", contestant.design.has_value()},
               {"reached", contestant.reached},
               {"reason", contestant.reason},
               {"cost", contestant.cost},
               {"error", contestant.error},
               {"attempts", Json::array()}});
  for (const Attempt& attempt : contestant.attempts) {
    data["attempts"].push_back({{"cost", attempt.cost},
                                {"error", attempt.error},
                                {"predicted", or_null(attempt.predicted)},
                                {"parameters", pairs(attempt.parameters)}});
  }
  const CountSweep& sweep = contestant.sweep;
  data["sweep"] = {{"parameter", sweep.parameter}, {"cost", sweep.cost}, {"points", Json::array()}};
  for (const CountSweep::Entry& point : sweep.points) {
    data["sweep"]["points"].push_back({{"count", point.count},
                                       {"predicted", point.predicted},
                                       {"measured", or_null(point.measured)}});
  }
  return data;
}

/// Only the cells that hold rows, so that many classes cost little.
Json confusions_data(const Accuracy& accuracy) {
  Json list = Json::array();
  for (const Confusion& confusion : accuracy.confusions) {
    Json cells = Json::array();
    for (std::size_t truth = 0; truth < confusion.counts.size(); ++truth) {
      for (std::size_t chosen = 0; chosen < confusion.counts[truth].size(); ++chosen) {
        if (const std::int64_t count = confusion.counts[truth][chosen]; count > 0)
          cells.push_back({truth, chosen, count});
      }
    }
    list.push_back({{"rows", confusion.rows},
                    {"total", confusion.total()},
                    {"error", confusion.error()},
                    {"cells", std::move(cells)}});
  }
  return list;
}

Json map_data(const Design& design, const Target& target) {
  const Kernel& kernel = design.proven.kernel;
  const ErrorMap map = map_errors(design.proven, target);
  Json data = {{"worst_inputs", design.accuracy.worst_input}};
  for (const Port& port : kernel.inputs) data["inputs"].push_back(port.name);
  for (const Port& port : kernel.outputs) data["outputs"].push_back(port.name);
  for (std::size_t port = 0; port < map.axes.size(); ++port) {
    const auto [raw, cells] = map.axes[port];
    const Port& input = kernel.inputs[port];
    data["axes"].push_back(
        {{"low", input.real(raw.low)}, {"high", input.real(raw.high)}, {"cells", cells}});
  }
  for (const ErrorMap::Layer& layer : map.layers) {
    Json shown = {{"worst", shortened(layer.worst)}};
    if (map.axes.size() == 1)
      shown.update({{"least", shortened(layer.least)}, {"mean", shortened(layer.mean)}});
    data["layers"].push_back(std::move(shown));
  }
  return data;
}

Json row_data(const ComparisonRow& row) {
  return {{"scenario", row.scenario},
          {"approximator", row.approximator},
          {"max_error", or_null(row.goal.max_error)},
          {"budget_bits", or_null(row.goal.budget_bits)},
          {"designed", row.has_design},
          {"reached", row.reached},
          {"reason", row.reason},
          {"front", row.on_front},
          {"cost", row.cost},
          {"unit", row.cost_unit},
          {"error", row.error},
          {"predicted", or_null(row.predicted_error)},
          {"bits", row.bits},
          {"flash", row.flash},
          {"instructions", row.instructions},
          {"parameters", pairs(row.parameters)},
          {"tables", pairs(row.tables)}};
}

std::string text_of(const Json& data) {
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string fit_report(const Optimizer& optimizer, const FitSummary& summary) {
  const Design& design = summary.contestants.front().design.value();
  Json data = {{"name", design.name}, {"unit", optimizer.cost_unit().name}};
  for (const Contestant& contestant : summary.contestants)
    data["contestants"].push_back(contestant_data(contestant));
  if (summary.baseline) data["baseline"] = contestant_data(*summary.baseline);
  if (design.proven.kernel.is_classifier()) {
    data["labels"] = design.proven.kernel.labels;
    data["confusions"] = confusions_data(design.accuracy);
  } else {
    data["map"] = map_data(design, optimizer.target());
  }
  return page_with(text_of(data));
}

std::string comparison_report(std::span<const ComparisonRow> rows) {
  Json data = {{"rows", Json::array()}};
  for (const ComparisonRow& row : rows) data["rows"].push_back(row_data(row));
  return page_with(text_of(data));
}

}  // namespace bitbudget
