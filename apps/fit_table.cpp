#include "fit_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <cmath>

#include "class_table.hpp"
#include "text.hpp"

namespace bitbudget::app {
namespace {

std::string errors_text(const Design& design) {
  std::vector<std::string> errors;
  for (std::size_t i = 0; i < design.accuracy.error.size(); ++i) {
    errors.push_back(number_text(design.accuracy.error[i]) +
                     (design.accuracy.is_rms ? " rms" : ""));
    if (i < design.accuracy.relative_error.size())
      errors.back() +=
          fmt::format(" (relative {})", number_text(design.accuracy.relative_error[i]));
  }
  return joined(errors, "; ");
}

std::string worst_inputs_text(const Design& design) {
  std::vector<std::string> points;
  for (const std::vector<double>& point : design.accuracy.worst_input) {
    std::vector<std::string> values;
    for (std::size_t i = 0; i < point.size(); ++i) {
      values.push_back(
          fmt::format("{} = {}", design.proven.kernel.inputs.at(i).name, number_text(point[i])));
    }
    points.push_back(joined(values, ", "));
  }
  return joined(points, "; ");
}

/// The cells below a heading, in the order of fit_table's labels.
Row design_cells(const Design& design) {
  const Footprint size = footprint(design.proven);
  Row cells{design.approximator,
            errors_text(design),
            worst_inputs_text(design),
            design.accuracy.exhaustive ? "exhaustive" : "sampled",
            number_text(flash_bytes(design)),
            number_text(size.table_bits()),
            number_text(std::ceil(size.instructions))};
  for (const Setting& parameter : design.parameters) {
    cells.push_back(fmt::format("{} = {}", parameter.name, value_text(parameter)));
  }
  return cells;
}

void add_column(std::vector<Row>& rows, const std::string& heading, const Design& design) {
  const std::size_t column = rows.front().size();
  const Row cells = design_cells(design);
  rows.front().push_back(heading);
  if (rows.size() <= cells.size()) rows.resize(cells.size() + 1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    rows[i + 1].resize(column);
    rows[i + 1].push_back(cells[i]);
  }
}

std::string figures_table(const Design& design) {
  std::vector<Row> rows;
  rows.reserve(design.figures.size());
  for (const Setting& figure : design.figures)
    rows.push_back({"", figure.name, value_text(figure)});
  return rows.empty() ? "" : "\nFigures\n" + aligned(rows);
}

}  // namespace

std::string outcome_text(const Contestant& contestant, const CostUnit& unit) {
  if (!contestant.design) return contestant.reason;
  return fmt::format("error {} at {} {}{}{}", errors_text(*contestant.design),
                     number_text(std::ceil(contestant.cost)), unit.name,
                     contestant.reason.empty() ? "" : "; ", contestant.reason);
}

std::string fit_table(const FitSummary& summary, const CostUnit& unit) {
  const Contestant& winner = summary.contestants.front();
  std::vector<Row> rows{{""},          {"approximator"}, {"error"},      {"worst input"},
                        {"checked"},   {"flash bytes"},  {"table bits"}, {"instructions"},
                        {"parameters"}};
  add_column(rows, "Winner", winner.design.value());

  std::vector<Row> others;
  const auto add_other = [&](const Contestant& other) {
    const bool missed = other.design && !other.reached;
    others.push_back({"", other.approximator,
                      outcome_text(other, unit) + (missed ? ", which misses the goal" : "")});
  };
  const std::optional<Contestant>& plain = summary.baseline;
  for (std::size_t i = 1; i < summary.contestants.size(); ++i) {
    const Contestant& other = summary.contestants[i];
    if (!plain || other.approximator != plain->approximator) add_other(other);
  }
  if (plain && plain->design) {
    add_column(rows, plain->reached ? "Plain table" : "Plain table (misses the goal)",
               *plain->design);
  } else if (plain) {
    add_other(*plain);
  }
  const Design& design = winner.design.value();
  if (design.proven.kernel.is_classifier()) {
    std::erase_if(rows,
                  [](const Row& row) { return row[0] == "worst input" || row[0] == "checked"; });
    std::ranges::replace(rows[2], std::string("error"), std::string("held-out error"));
  }
  return aligned(rows) + figures_table(design) + class_tables(design) +
         (others.empty() ? "" : "\nRunners-up\n" + aligned(others));
}

}  // namespace bitbudget::app
