#pragma once

#include <bitbudget/scenario.hpp>
#include <bitbudget/target.hpp>
#include <span>
#include <string>
#include <vector>

namespace bitbudget::samples {

/// The rows of a file as the ports see them, in real units.
struct Rows {
  std::string file;
  Signature ports;
  Goal goal;
  Columns inputs;
  Columns outputs;
  std::vector<std::size_t> lines;
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t size() const { return lines.size(); }
  /// "file:line".
  [[nodiscard]] std::string where(std::size_t row) const;
  /// The error allowed at a row, or infinity if no single row has a limit.
  [[nodiscard]] double limit(std::size_t output, double value) const;
  void keep(std::span<const std::size_t> rows);
  /// By the inputs, of which the last runs fastest.
  void sort();
  /// Throws InputError: the two rows cannot both hold.
  [[noreturn]] void refuse(std::size_t output, std::size_t one, std::size_t other,
                           const std::string& cause, const std::string& remedy) const;
};

Rows read_rows(const Scenario& scenario, const std::filesystem::path& file);

/// Makes one row of those with equal inputs, and tightens the limits so that each of them holds.
/// The rows are sorted. Those outside `matters`, one interval per input, may contradict each other.
void merge_repeats(Rows& rows, std::span<const Interval> matters);

/// The value nearest to `near` that means the same as `value`.
double unwrapped(const Output& output, double value, double near);
/// The nearest value on the port's steps.
double snapped(const Input& input, double value);
/// The real values of the first and last argument, widened by a rounding error.
Interval span_of(const Input& input);
/// Sets a missing range to that of `values`, and refuses one beyond them.
void settle_range(Input& input, std::span<const double> values, const std::string& file);

}  // namespace bitbudget::samples
