#include "design/evaluate_classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <functional>
#include <ostream>

#include "base/words.hpp"
#include "design/raw_input.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t batch_rows = 1024;

using Cells = std::vector<std::string>;

double read_feature(const FeatureArray& features, std::size_t index, const TableReader& rows,
                    std::size_t column, bool codes) {
  const std::vector<std::string>& words = features.entries[index].categories;
  if (words.empty() || codes) {
    const Port port{.type = features.type};
    return raw_input(port, given_input(port, rows, column), codes, rows, column);
  }
  const std::string_view word = rows.text(column);
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    rows.refuse(column, fmt::format("'{:.60}' is no category of the design; {}", word,
                                    suggestion(word, words)));
  }
  return static_cast<double>(found - words.begin());
}

/// Runs a kernel on the features of all rows, and writes a line of CSV for each.
struct Pass {
  const Kernel& kernel;
  std::vector<std::size_t> columns;  // Of the features.
  std::vector<std::size_t> kept;     // Copied, after the results.
  Cells heading;                     // Of the results.
  std::function<std::string(std::size_t result, double raw)> cell;

  void write(TableReader& rows, std::ostream& out, bool codes) const {
    Cells names = heading;
    for (const std::size_t column : kept) names.push_back(rows.names()[column]);
    for (std::string& name : names) name = csv_cell(name);
    std::string text = fmt::format("{}\n", fmt::join(names, ","));
    for (bool more = true; more && out; text.clear()) {
      Columns features(columns.size());
      Cells endings;
      while (endings.size() < batch_rows) {
        more = rows.next();
        if (!more) break;
        for (std::size_t i = 0; i < columns.size(); ++i) {
          features[i].push_back(read_feature(kernel.features, i, rows, columns[i], codes));
        }
        std::string& ending = endings.emplace_back();
        for (const std::size_t column : kept) ending += ',' + csv_cell(rows.text(column));
      }
      const Columns results = run(kernel, features);
      for (std::size_t row = 0; row < endings.size(); ++row) {
        for (std::size_t i = 0; i < results.size(); ++i) {
          text.append(i == 0 ? "" : ",").append(cell(i, results[i][row]));
        }
        text.append(endings[row]).append("\n");
      }
      out << text;
    }
  }
};

}  // namespace

void classify_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes) {
  const Kernel& kernel = design.proven.kernel;
  Pass pass{kernel, input_columns(input_names(design), rows), {}, {kernel.outputs[0].name}};
  if (kernel.outputs.size() > 1) {
    for (const std::string& label : kernel.labels) pass.heading.push_back("p_" + label);
  }
  pass.cell = [&](std::size_t result, double raw) {
    if (codes) return fmt::format("{}", raw);
    if (result > 0) return fmt::format("{}", kernel.outputs[1].real(raw));
    if (raw < 0 || raw >= static_cast<double>(kernel.labels.size())) {
      throw InputError(
          fmt::format("the design gives class {}, which has no label; fit again", raw));
    }
    return csv_cell(kernel.labels[static_cast<std::size_t>(raw)]);
  };
  pass.write(rows, out, codes);
}

void transform_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes) {
  const Kernel& kernel = design.transform.value().kernel;
  Pass pass{kernel, input_columns(input_names(design), rows)};
  for (std::size_t column = 0; column < rows.names().size(); ++column) {
    if (std::ranges::count(pass.columns, column) == 0) pass.kept.push_back(column);
  }
  for (const Port& port : kernel.outputs) pass.heading.push_back(port.name);
  pass.cell = [](std::size_t /*result*/, double raw) { return fmt::format("{}", raw); };
  pass.write(rows, out, codes);
}

}  // namespace bitbudget
