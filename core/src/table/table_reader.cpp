#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/table_reader.hpp>
#include <cmath>

#include "base/input_file.hpp"
#include "base/words.hpp"
#include "scenario/c_names.hpp"
#include "table/cells.hpp"
#include "table/layout.hpp"
#include "table/records.hpp"

namespace bitbudget {
namespace {

std::string name_by_place(std::size_t column) { return fmt::format("column_{}", column + 1); }

}  // namespace

struct TableReader::State {
  /// Reads `stream`, or without one the file `name`.
  State(std::istream* stream, const std::filesystem::path& name,
        const std::vector<std::string>& expected)
      : origin(name),
        file(stream != nullptr ? std::ifstream() : open_input(name)),
        lines(stream != nullptr ? *stream : file, name),
        layout(find_layout(lines.preview(), expected, name)),
        cells(layout.separator),
        line(layout.header_line) {
    for (std::string_view skipped; lines.number() < layout.heading_lines;) lines.next(skipped);
  }

  /// "#N/A,3" and "#7,3" are rows of data, and "# 7,3" is not.
  bool is_comment(std::string_view text) {
    if (!has_comment_mark(text)) return false;
    text = trimmed(text);
    if (text.size() == 1 || text[0] != '#' || text[1] == ' ' || text[1] == '#') return true;
    cells.begin(text);
    return cells.size() < layout.top_row.size() || cells.filled() > layout.top_row.size();
  }

  void split(std::string_view text) {
    auto result = cells.begin(text);
    while (result == Splitter::Result::inside_quotes && lines.next(text)) {
      result = cells.resume(text);
    }
    if (result != Splitter::Result::complete) {
      refuse_line(origin, line, "a quote is not closed; close it, and write \"\" for one inside");
    }
  }

  void require_width() const {
    const std::size_t width = layout.top_row.size();
    const std::size_t filled = cells.filled();
    if (cells.size() >= width && filled <= width) return;
    const bool commas = layout.separator == ',' && filled > width;
    refuse_line(origin, line,
                fmt::format("the row has {} cell{}, but the header has {}; {}", filled,
                            filled == 1 ? "" : "s", width,
                            commas ? "write decimals as 1.5, and quote text that holds a comma"
                                   : "give each column one value, or begin a note with '# '"));
  }

  std::filesystem::path origin;
  std::ifstream file;
  Lines lines;
  Layout layout;
  Splitter cells;
  std::size_t line;
  std::size_t matrix_cell = 0;  ///< Each cell of a matrix's body is a row of its own.
};

TableReader::TableReader(const std::filesystem::path& file,
                         const std::vector<std::string>& expected)
    : state_(std::make_unique<State>(nullptr, file, expected)) {}

TableReader::TableReader(std::istream& stream, const std::filesystem::path& origin,
                         const std::vector<std::string>& expected)
    : state_(std::make_unique<State>(&stream, origin, expected)) {}

TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

const std::vector<std::string>& TableReader::names() const { return state_->layout.names; }

std::optional<std::size_t> TableReader::find(std::string_view name) const {
  const std::vector<std::size_t> found = matching_columns(name, names());
  if (found.size() > 1) {
    refuse_line(state_->origin, state_->layout.header_line,
                fmt::format("columns {} and {} both stand for '{}'; rename one", found[0] + 1,
                            found[1] + 1, name));
  }
  if (!found.empty()) return found[0];
  for (std::size_t i = 0; i < names().size(); ++i) {
    if (name == name_by_place(i)) return i;
  }
  return std::nullopt;
}

std::string TableReader::port_name(std::string_view name) const {
  const std::size_t place = column(name);
  for (const std::string_view text : {without_unit(name), std::string_view(names()[place])}) {
    std::string port = argument_name_from(text);
    if (matching_columns(port, names()) == std::vector{place}) return port;
  }
  return name_by_place(place);
}

std::size_t TableReader::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  refuse_line(state_->origin, state_->layout.header_line,
              fmt::format("the header has no column '{}'; {}", name, suggestion(name, names())));
}

bool TableReader::next() {
  State& state = *state_;
  if (state.matrix_cell > 0 && ++state.matrix_cell < state.layout.top_row.size()) return true;
  state.matrix_cell = 0;
  for (std::string_view text; state.lines.next(text);) {
    if (state.is_comment(text)) continue;
    state.line = state.lines.number();
    const bool quoted = text.starts_with('"');
    state.split(text);
    // In a lone column, "" is how a missing value differs from an empty row.
    const bool missing = names().size() == 1 && quoted;
    if (state.cells.filled() == 0 && !missing) continue;
    state.require_width();
    if (state.layout.matrix) state.matrix_cell = 1;
    return true;
  }
  return false;
}

std::size_t TableReader::line() const { return state_->line; }

std::string_view TableReader::text(std::size_t column) const {
  if (const auto& matrix = state_->layout.matrix; matrix && column < names().size()) {
    if (column == matrix->across) return state_->layout.top_row[state_->matrix_cell];
    column = column == matrix->down ? 0 : state_->matrix_cell;
  }
  if (column >= state_->cells.size()) throw std::out_of_range("the row has no such cell");
  return state_->cells[column];
}

bool TableReader::is_number(std::size_t column) const {
  return parse_number(text(column)).has_value();
}

double TableReader::any_number(std::size_t column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) refuse(column, "the value is missing; fill it in or remove the row");
  const std::optional<double> value = parse_number(cell);
  if (!value) {
    refuse(column, fmt::format("'{:.60}' is not a number; write it like -1234.5 or 1e-3, without "
                               "units or thousands separators",
                               cell));
  }
  const char mark = doubtful_mark(cell);
  if (mark != 0 && state_->layout.decimal_marks.find(mark) == std::string::npos) {
    refuse(column, fmt::format("'{0}' is ambiguous, as '{1}' may group thousands; drop the '{1}' "
                               "if it does, or else write {0}0",
                               cell, mark));
  }
  return *value;
}

double TableReader::number(std::size_t column) const {
  const double value = any_number(column);
  if (!std::isfinite(value)) {
    refuse(column,
           fmt::format("'{}' is not a finite number; correct or remove the row", text(column)));
  }
  return value;
}

void TableReader::refuse(std::size_t column, std::string_view problem) const {
  const Layout& layout = state_->layout;
  const bool in_top_row = layout.matrix && column == layout.matrix->across;
  refuse_line(state_->origin, in_top_row ? layout.header_line : line(),
              fmt::format("column '{}': {}", names().at(column), problem));
}

std::string name_from_file(const std::filesystem::path& file) {
  return function_name_from(file.stem().string());
}

}  // namespace bitbudget
