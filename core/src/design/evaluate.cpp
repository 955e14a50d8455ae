#include <fmt/compile.h>

#include <bitbudget/evaluate.hpp>
#include <bitbudget/interpreter.hpp>
#include <ostream>

#include "design/evaluate_classes.hpp"
#include "design/raw_input.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t batch_rows = 4096;

void write_header(const Kernel& kernel, std::ostream& out) {
  std::string header;
  for (const Port& port : kernel.inputs) header += csv_cell(port.name) + ',';
  for (const Port& port : kernel.outputs) header += csv_cell(port.name) + ',';
  header.back() = '\n';
  out << header;
}

void write_rows(const Columns& columns, std::ostream& out) {
  fmt::memory_buffer text;
  for (std::size_t row = 0; row < row_count(columns); ++row) {
    for (const std::vector<double>& column : columns) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), column[row]);
      text.push_back(&column == &columns.back() ? '\n' : ',');
    }
  }
  out.write(text.data(), static_cast<std::streamsize>(text.size()));
}

}  // namespace

std::vector<std::string> input_names(const Design& design) {
  std::vector<std::string> names;
  for (const Port& port : design.proven.kernel.inputs) names.push_back(port.name);
  for (const Feature& feature : design.proven.kernel.features.entries)
    names.push_back(feature.name);
  return names;
}

void evaluate_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes) {
  const Kernel& kernel = design.proven.kernel;
  if (kernel.is_classifier()) return classify_rows(design, rows, out, codes);
  const std::vector<std::size_t> columns = input_columns(input_names(design), rows);

  for (bool first = true, more = true; more && out; first = false) {
    Columns shown(columns.size());
    Columns raw(columns.size());
    for (std::size_t row = 0; row < batch_rows; ++row) {
      more = rows.next();
      if (!more) break;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Port& port = kernel.inputs[i];
        const double given = given_input(port, rows, columns[i]);
        shown[i].push_back(given);
        raw[i].push_back(raw_input(port, given, codes, rows, columns[i]));
      }
    }
    if (first) write_header(kernel, out);
    if (row_count(raw) == 0) break;
    Columns results = run(kernel, raw);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!codes) {
        for (double& value : results[i]) value = kernel.outputs[i].real(value);
      }
      shown.push_back(std::move(results[i]));
    }
    write_rows(shown, out);
  }
}

}  // namespace bitbudget
