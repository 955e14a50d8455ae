#include "rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <bitbudget/table_reader.hpp>
#include <cmath>
#include <limits>
#include <numeric>

namespace bitbudget::samples {
namespace {

/// How a port's value comes from the columns.
struct Recipe {
  std::string name;
  std::vector<std::string> columns;
  std::optional<Formula> formula;
};

template <class SomePort>
Recipe recipe_of(const SomePort& port, std::string_view table) {
  if (port.formula.empty()) return {port.name, {port.name}, std::nullopt};
  try {
    const auto columns = Formula::variables_of(port.formula);
    return {port.name, columns, Formula(port.formula, columns)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}.formula: {}", port.formula_where, table, error.what()));
  }
}

std::vector<double> values_of(const Recipe& recipe, Columns columns, const Rows& rows) {
  if (!recipe.formula) return std::move(columns.front());
  std::vector<double> values(rows.size());
  recipe.formula->evaluate(columns, values);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isfinite(values[row])) continue;
    throw InputError(fmt::format("{}: the formula of '{}' gives {}; correct the row or the formula",
                                 rows.where(row), recipe.name, values[row]));
  }
  return values;
}

bool have_same_inputs(const Rows& rows, std::size_t one, std::size_t other) {
  return std::ranges::all_of(rows.inputs,
                             [&](const auto& column) { return column[one] == column[other]; });
}

/// What merging has cost one output.
struct Loss {
  double share_left = 1;
  double spread = 0;
  std::size_t line = 0;
  std::size_t other_line = 0;
};

/// Leaves the middle of the rows from `first` up to `end` in the first of them.
void merge(Rows& rows, std::size_t output, std::size_t first, std::size_t end, Loss* loss) {
  auto& values = rows.outputs[output];
  std::size_t low = first;
  std::size_t high = first;
  for (std::size_t row = first; row < end; ++row) {
    values[row] = unwrapped(rows.ports.outputs[output], values[row], values[first]);
    if (values[row] < values[low]) low = row;
    if (values[row] > values[high]) high = row;
  }
  const double spread = values[high] - values[low];
  const double middle = std::midpoint(values[low], values[high]);
  if (loss != nullptr && spread > 0) {
    const double limit = rows.limit(output, std::clamp(0.0, values[low], values[high]));
    if (spread >= 2 * limit) {
      rows.refuse(output, low, high, "have the same",
                  "correct a row, leave them out of the range, or raise max_error");
    }
    if (std::isfinite(limit)) {
      loss->share_left =
          std::min(loss->share_left, (limit - spread / 2) / rows.limit(output, middle));
    }
    if (spread > loss->spread) {
      *loss = {loss->share_left, spread, std::min(rows.lines[low], rows.lines[high]),
               std::max(rows.lines[low], rows.lines[high])};
    }
  }
  values[first] = middle;
}

void account_for(const Loss& loss, Output& output, Rows& rows) {
  if (loss.spread == 0) return;
  std::string& warning = rows.warnings.emplace_back(fmt::format(
      "{}: rows with the same input differ in '{}' by up to {:.4g} (lines {} and {}); errors are "
      "measured from their middle",
      rows.file, output.name, loss.spread, loss.line, loss.other_line));
  if (loss.share_left == 1) return;
  warning += fmt::format(", against {:.3g}% of the limit", 100 * loss.share_left);
  if (!output.max_error) output.max_error = rows.goal.max_error;
  if (output.max_error) *output.max_error *= loss.share_left;
  if (output.max_relative_error) *output.max_relative_error *= loss.share_left;
}

}  // namespace

std::string Rows::where(std::size_t row) const { return fmt::format("{}:{}", file, lines[row]); }

double Rows::limit(std::size_t output, double value) const {
  const Output& port = ports.outputs[output];
  const auto absolute = port.max_error ? port.max_error : goal.max_error;
  if (goal.is_rms || !(absolute || port.max_relative_error))
    return std::numeric_limits<double>::infinity();
  return std::max(absolute.value_or(0), port.max_relative_error.value_or(0) * std::abs(value));
}

void Rows::keep(std::span<const std::size_t> rows) {
  inputs = pick_rows(inputs, rows);
  outputs = pick_rows(outputs, rows);
  std::vector<std::size_t> kept(rows.size());
  std::ranges::transform(rows, kept.begin(), [&](std::size_t row) { return lines[row]; });
  lines = std::move(kept);
}

void Rows::sort() {
  std::vector<std::size_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t one, std::size_t other) {
    for (const auto& column : inputs) {
      if (column[one] != column[other]) return column[one] < column[other];
    }
    return false;
  });
  keep(order);
}

void Rows::refuse(std::size_t output, std::size_t one, std::size_t other, const std::string& cause,
                  const std::string& remedy) const {
  if (lines[one] > lines[other]) std::swap(one, other);
  std::string place;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const Input& port = ports.inputs[input];
    place += fmt::format("{}'{}' ({}{:.9g})", input == 0 ? "" : " and ", port.name,
                         port.formula.empty() ? "" : port.formula + " = ", inputs[input][one]);
  }
  throw InputError(fmt::format(
      "{}: lines {} and {} {} {}, but '{}' is {:.9g} and {:.9g}, further apart than the limit "
      "allows; {}",
      where(one), lines[one], lines[other], cause, place, ports.outputs[output].name,
      outputs[output][one], outputs[output][other], remedy));
}

Rows read_rows(const Scenario& scenario, const std::filesystem::path& file) {
  std::vector<Recipe> recipes;
  recipes.reserve(scenario.inputs.size() + scenario.outputs.size());
  for (const Input& input : scenario.inputs) recipes.push_back(recipe_of(input, "input"));
  for (const Output& output : scenario.outputs) recipes.push_back(recipe_of(output, "output"));
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes) {
    for (const std::string& name : recipe.columns) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }

  Rows rows;
  rows.file = file.lexically_normal().string();
  rows.ports = {scenario.inputs, scenario.outputs};
  rows.goal = scenario.goal;
  TableReader reader(file, names);
  std::vector<std::size_t> places(names.size());
  std::ranges::transform(names, places.begin(), [&](auto& name) { return reader.column(name); });
  Columns cells(names.size());
  while (reader.next()) {
    rows.lines.push_back(reader.line());
    for (std::size_t i = 0; i < places.size(); ++i) cells[i].push_back(reader.number(places[i]));
  }
  if (rows.size() < 2) throw InputError(rows.file + ": it takes at least two rows; add more");

  for (const Recipe& recipe : recipes) {
    Columns used;
    for (const std::string& name : recipe.columns)
      used.push_back(
          cells[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())]);
    Columns& side = rows.inputs.size() < scenario.inputs.size() ? rows.inputs : rows.outputs;
    side.push_back(values_of(recipe, std::move(used), rows));
  }
  return rows;
}

void merge_repeats(Rows& rows, std::span<const Interval> matters) {
  std::vector<Loss> losses(rows.outputs.size());
  std::vector<std::size_t> firsts;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && have_same_inputs(rows, first, end)) ++end;
    firsts.push_back(first);
    if (end == first + 1) continue;
    bool counts = true;
    for (std::size_t input = 0; input < matters.size(); ++input)
      counts = counts && matters[input].contains(rows.inputs[input][first]);
    for (std::size_t output = 0; output < losses.size(); ++output)
      merge(rows, output, first, end, counts ? &losses[output] : nullptr);
  }
  rows.keep(firsts);
  for (std::size_t output = 0; output < losses.size(); ++output)
    account_for(losses[output], rows.ports.outputs[output], rows);
}

double unwrapped(const Output& output, double value, double near) {
  if (!output.modulo) return value;
  return value + *output.modulo * std::rint((near - value) / *output.modulo);
}

double snapped(const Input& input, double value) {
  if (input.type.is_integer()) return input.real(std::rint(input.raw(value)));
  return input.type.bits == 32 ? static_cast<float>(value) : value;
}

Interval span_of(const Input& input) {
  const Interval raw = input.raw_range();
  const Interval real{input.real(raw.low), input.real(raw.high)};
  const double slack = 1e-14 * std::max(std::abs(real.low), std::abs(real.high));
  return {std::min(real.low, snapped(input, real.low)) - slack,
          std::max(real.high, snapped(input, real.high)) + slack};
}

void settle_range(Input& input, std::span<const double> values, const std::string& file) {
  const auto [low, high] = std::ranges::minmax(values);
  if (low == high) {
    throw InputError(fmt::format("{}: input '{}' is {} in every row of {}; remove it, or add rows",
                                 input.where, input.name, low, file));
  }
  // Without a range, an integer wraps around its whole type.
  if (!input.range && !(input.wraps && input.type.is_integer())) input.range = {low, high};
  const Interval raw = input.raw_range();
  const Interval asked{input.real(raw.low), input.real(raw.high)};
  const double slack = 1e-9 * (high - low);
  if (snapped(input, asked.low) < snapped(input, low) - slack ||
      snapped(input, asked.high) > snapped(input, high) + slack) {
    throw InputError(
        fmt::format("{}: input.range: [{:.9g}, {:.9g}] goes beyond the rows of {}, where '{}' "
                    "spans [{:.9g}, {:.9g}]; "
                    "narrow the range, or add rows",
                    input.where, asked.low, asked.high, file, input.name, low, high));
  }
  if (input.wraps || !input.type.is_integer()) return;
  if (input.raw(input.range->low) < raw.low - 1) input.range->low = asked.low;
  if (input.raw(input.range->high) > raw.high + 1) input.range->high = asked.high;
}

}  // namespace bitbudget::samples
