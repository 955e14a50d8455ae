#include <fmt/compile.h>

#include <algorithm>
#include <bitbudget/evaluate.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <ostream>

namespace bitbudget {
namespace {

constexpr std::size_t batch_rows = 4096;

/// What the C function would be passed for `given`, the value in the current row's `column`.
double raw_input(const Port& port, double given, bool codes, const TableReader& rows,
                 std::size_t column) {
  if (!port.type.is_integer()) return given;
  const CodeRange held = port.type.holder().codes();
  const double raw = std::clamp(std::round(codes ? given : port.raw(given)),
                                static_cast<double>(held.low), static_cast<double>(held.high));
  if (codes && raw != given) {
    rows.refuse(column, fmt::format("{} is no code of {}; codes are whole numbers from {} to {}",
                                    given, port.type.holder().name(), held.low, held.high));
  }
  return raw;
}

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
  return names;
}

void evaluate_rows(const Design& design, TableReader& rows, std::ostream& out, bool codes) {
  const Kernel& kernel = design.proven.kernel;
  std::vector<std::size_t> columns;
  for (const Port& port : kernel.inputs) {
    const std::size_t column = rows.column(port.name);
    // Inputs such as t and T must not both read the one column that the table has.
    if (std::ranges::count(columns, column) > 0) {
      rows.refuse(column, "two inputs would read it; give each a column of its exact name");
    }
    columns.push_back(column);
  }

  for (bool first = true, more = true; more && out; first = false) {
    Columns shown(columns.size());
    Columns raw(columns.size());
    for (std::size_t row = 0; row < batch_rows; ++row) {
      more = rows.next();
      if (!more) break;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Port& port = kernel.inputs[i];
        const double given =
            port.type.is_integer() ? rows.number(columns[i]) : rows.any_number(columns[i]);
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
