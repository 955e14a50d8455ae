#include "table/layout.hpp"

#include <algorithm>
#include <optional>

#include "base/words.hpp"
#include "table/cells.hpp"
#include "table/records.hpp"

namespace bitbudget {
namespace {

constexpr std::string_view separators = "\t;,| ";

/// The rows that hold anything. Comments lose their mark, for the header may be one.
Rows split_rows(std::span<const std::string> lines, char separator) {
  Rows rows;
  Splitter cells(separator);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    Row row{.first_line = i + 1, .comment = has_comment_mark(lines[i])};
    std::string_view line = lines[i];
    if (row.comment) {
      line.remove_prefix(std::min(line.find_first_not_of("#/ "), line.size()));
    }
    auto result = cells.begin(line);
    std::size_t last = i;
    while (result == Splitter::Result::inside_quotes && !row.comment && last + 1 < lines.size()) {
      result = cells.resume(lines[++last]);
    }
    // In a title a stray quote does no harm; in the data, the reader names it.
    if (result != Splitter::Result::complete || cells.filled() == 0) continue;
    i = last;
    row.last_line = last + 1;
    row.span = cells.size();
    for (std::size_t cell = 0, filled = cells.filled(); cell < filled; ++cell) {
      row.cells.emplace_back(cells[cell]);
      row.numeric.push_back(parse_number(cells[cell]).has_value());
      row.numbers += row.numeric.back() ? 1 : 0;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

/// The first row that has numbers where the last rows do, which metadata rarely has.
std::size_t first_typical_row(const Rows& rows) {
  constexpr int rows_consulted = 5;
  const Row* typical = nullptr;
  int consulted = 0;
  for (auto row = rows.rbegin(); row != rows.rend() && consulted < rows_consulted; ++row) {
    if (row->comment || (row->numbers == 0 && typical == nullptr)) continue;
    if (row->numbers == 0) break;
    ++consulted;
    if (typical == nullptr || row->numbers > typical->numbers) typical = &*row;
  }
  const auto alike = [&](const Row& row) {
    return typical != nullptr && !row.comment && row.numeric == typical->numeric;
  };
  return std::ranges::find_if(rows, alike) - rows.begin();
}

/// Words alone, with a unit above one of the numbers of `data`, or dashes in several columns.
bool is_units_row(const Row& row, const Row& data) {
  if (row.numbers > 0) return false;
  const auto dashes = [](const std::string& cell) {
    return cell.find_first_not_of('-') == std::string::npos;
  };
  if (row.cells.size() > 1 && std::ranges::all_of(row.cells, dashes)) return true;
  for (std::size_t i = 0; i < std::min(row.cells.size(), data.cells.size()); ++i) {
    if (data.numeric[i] && is_unit(row.cells[i])) return true;
  }
  return false;
}

std::optional<std::size_t> header_by_names(const Rows& rows, std::size_t data,
                                           std::span<const std::string> expected) {
  std::optional<std::size_t> header;
  for (std::size_t i = 0; i < rows.size() && !expected.empty(); ++i) {
    // Metadata may mention the names too, so the last row above the numbers wins.
    if (header && (i >= data || data == rows.size())) break;
    if (header && rows[i].comment && !rows[*header].comment) continue;
    if (header && rows[i].numbers > rows[*header].numbers) continue;
    const auto held = [&](const std::string& name) {
      return !matching_columns(name, rows[i].cells).empty();
    };
    if (std::ranges::all_of(expected, held)) header = i;
  }
  return header;
}

std::optional<std::size_t> header_by_shape(const Rows& rows, std::size_t data) {
  if (data == rows.size()) {
    const auto header = std::ranges::find_if(rows, [&](const Row& row) {
      return !row.comment && row.cells.size() >= rows.back().cells.size();
    });
    return header == rows.end() ? std::nullopt : std::optional<std::size_t>(header - rows.begin());
  }
  const auto above = [&](std::size_t start, auto wanted) -> std::optional<std::size_t> {
    while (start-- > 0) {
      if (wanted(rows[start])) return start;
    }
    return std::nullopt;
  };
  const auto words = [](const Row& row) { return row.numbers == 0 && !row.comment; };
  const auto fitting = [&](const Row& row) {
    return rows[data].fits(row) && row.numbers < row.cells.size();
  };
  auto header = above(data, [&](const Row& row) { return words(row) && fitting(row); });
  if (!header) header = above(data, [&](const Row& row) { return row.comment && fitting(row); });
  if (!header) header = above(data, words);
  if (header && *header > 0 && is_units_row(rows[*header], rows[data])) {
    const Row& previous = rows[*header - 1];
    if (words(previous) && fitting(previous) &&
        previous.last_line + 1 == rows[*header].first_line) {
      return *header - 1;
    }
  }
  return header;
}

/// The table as one separator would have it.
struct Reading {
  char separator = ',';
  Rows rows;
  std::optional<std::size_t> header;
  bool named = false;  ///< The header holds the expected names.
  int merit = 0;
};

Reading read_with(char separator, std::span<const std::string> lines,
                  std::span<const std::string> expected) {
  Reading reading{separator, split_rows(lines, separator)};
  const Rows& rows = reading.rows;
  const std::size_t data = first_typical_row(rows);
  const auto named = header_by_names(rows, data, expected);
  reading.named = named.has_value();
  reading.header = named ? named : header_by_shape(rows, data);
  if (!reading.header) return reading;

  const Row& header = rows[*reading.header];
  int agreement = 0;
  for (std::size_t i = *reading.header + 1; i < rows.size(); ++i) {
    if (!rows[i].comment) agreement += rows[i].fits(header) ? 1 : -1;
  }
  const bool agrees = agreement > 0 || *reading.header + 1 == rows.size();
  const bool splits = header.span > 1;
  const bool numbers = data < rows.size();
  // A lone column counts as comma-separated: 1,5 in it may as well be a ragged row.
  if (!splits && separator != ',') return reading;
  reading.merit = 1 + (named ? 8 : 0) + (agrees ? 4 : 0) + (numbers ? 2 : 0) +
                  (splits && (separator != ' ' || agrees) ? 1 : 0);
  return reading;
}

/// A mark counts as decimal if a number such as 0,25 shows it, or else by the separator's custom.
std::string decimal_marks(std::span<const Row> data, char separator) {
  std::string marks;
  for (const Row& row : data) {
    for (std::size_t i = 0; i < row.cells.size() && !row.comment; ++i) {
      const std::string& cell = row.cells[i];
      const std::size_t mark = cell.find_first_of(".,");
      if (!row.numeric[i] || mark == std::string::npos || doubtful_mark(cell) != 0) continue;
      if (marks.find(cell[mark]) == std::string::npos) marks += cell[mark];
    }
  }
  if (!marks.empty()) return marks;
  return separator == ';' ? "," : ".";
}

std::optional<Layout> matrix_layout(std::span<const std::string> lines,
                                    std::span<const std::string> expected,
                                    const std::filesystem::path& origin) {
  for (const char separator : separators) {
    const Rows rows = split_rows(lines, separator);
    const auto matrix = find_matrix(rows, expected, origin);
    if (!matrix) continue;
    const Row& top = rows[matrix->top_row];
    return Layout{separator,
                  {expected.begin(), expected.end()},
                  top.first_line,
                  top.last_line,
                  decimal_marks(std::span(rows).subspan(matrix->top_row), separator),
                  matrix,
                  top.cells};
  }
  return std::nullopt;
}

}  // namespace

bool has_comment_mark(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') || line.starts_with("//");
}

Layout find_layout(std::span<const std::string> lines, std::span<const std::string> expected,
                   const std::filesystem::path& origin) {
  Reading best;
  for (const char separator : separators) {
    Reading reading = read_with(separator, lines, expected);
    if (reading.merit > best.merit) best = std::move(reading);
  }
  if (!best.named) {
    if (auto layout = matrix_layout(lines, expected, origin)) return *layout;
  }
  if (!best.header) {
    std::string names;
    for (const std::string& name : expected) names += (names.empty() ? ": " : ",") + name;
    refuse_line(origin, 1, "there is no header; add a first row that names the columns" + names);
  }
  const std::span<const Row> rows = best.rows;
  const Row& header = rows[*best.header];
  for (const Row& row : rows.first(*best.header)) {
    if (!row.comment && row.numbers == header.cells.size() && row.fits(header)) {
      refuse_line(origin, row.first_line,
                  "a row of numbers lies above the header; move it below, or begin it with #");
    }
  }
  std::span<const Row> data = rows.subspan(*best.header + 1);
  std::size_t heading_lines = header.last_line;
  if (data.size() > 1 && is_units_row(data[0], data[1])) {
    heading_lines = data[0].last_line;
    data = data.subspan(1);
  }
  return {best.separator,
          header.cells,
          header.first_line,
          heading_lines,
          decimal_marks(data, best.separator),
          std::nullopt,
          header.cells};
}

}  // namespace bitbudget
