#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget {

/// Streams the rows of a table as people save it (docs/tables.md), in constant memory.
/// Everything throws InputError naming file, line and cause.
class TableReader {
 public:
  /// The first row that holds the `expected` column names is the header. Without such a row, it is
  /// the row of words above the data. If three are expected (two inputs, then the output), a matrix
  /// reads as those three columns, with a row for each of its cells.
  explicit TableReader(const std::filesystem::path& file,
                       const std::vector<std::string>& expected = {});
  /// `stream` must outlive the reader. `origin` is its name in messages.
  TableReader(std::istream& stream, const std::filesystem::path& origin,
              const std::vector<std::string>& expected = {});
  TableReader(TableReader&&) noexcept;
  TableReader& operator=(TableReader&&) noexcept;
  ~TableReader();

  /// As the header spells them.
  [[nodiscard]] const std::vector<std::string>& names() const;
  /// An exact match wins; otherwise case, spaces, underscores and a unit in brackets do not count.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// As `find`, but a missing column throws, suggesting the nearest.
  [[nodiscard]] std::size_t column(std::string_view name) const;
  /// A valid name for a port, close to `name`, that finds the same column. Throws as `column`.
  [[nodiscard]] std::string port_name(std::string_view name) const;

  /// Moves to the next row of data, at first to the first; false at the end.
  bool next();
  /// Where the current row begins, counted from 1.
  [[nodiscard]] std::size_t line() const;
  /// Without quotes and outer spaces, and possibly empty. Valid until `next`.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// Whether the cell is spelt like a number.
  [[nodiscard]] bool is_number(std::size_t column) const;
  /// Finite.
  [[nodiscard]] double number(std::size_t column) const;
  /// As `number`, but `nan` and `inf` pass.
  [[nodiscard]] double any_number(std::size_t column) const;
  /// Throws InputError "file:line: column 'name': problem".
  [[noreturn]] void refuse(std::size_t column, std::string_view problem) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The name of a C function that is made from `file`.
std::string name_from_file(const std::filesystem::path& file);

/// `text` as one CSV cell that a spreadsheet shows as text and never runs as a formula.
std::string csv_cell(std::string_view text);

}  // namespace bitbudget
