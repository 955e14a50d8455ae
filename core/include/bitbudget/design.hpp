#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/ranges.hpp>
#include <bitbudget/setting.hpp>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget {

/// A classifier's decisions on some rows.
struct Confusion {
  std::string rows;                               ///< Which: "held-out", "train" or "test".
  std::vector<std::vector<std::int64_t>> counts;  ///< [true class][chosen class]

  [[nodiscard]] double total() const;
  /// The share of rows misclassified.
  [[nodiscard]] double error() const;
  /// The share of a class's rows that were recognized, if it has any.
  [[nodiscard]] std::optional<double> class_accuracy(std::size_t label) const;
  bool operator==(const Confusion&) const = default;
};

/// What verification measured.
struct Accuracy {
  std::vector<double> error;  ///< Per output: the largest absolute error, in real units.
  std::vector<std::vector<double>> worst_input;  ///< Per output: the real inputs where it occurs.
  bool exhaustive = false;                       ///< Every input code was tried.
  /// A classifier has these and no worst input. Its one error is that on the first of them.
  std::vector<Confusion> confusions;
  /// Per output, if any has a relative limit: the largest error as a share of the true value.
  /// Points where an absolute limit is the looser of the two do not count.
  std::vector<double> relative_error;

  /// Null without such rows. With "train", the kernel was refitted on all of them, and "held-out"
  /// is of its twin that never saw those.
  [[nodiscard]] const Confusion* on(std::string_view rows) const;
  bool is_rms = false;  ///< `error` is a weighted root mean square, not the largest.
  bool operator==(const Accuracy&) const = default;
};

/// What the user's compiler made of a design's C.
struct CompiledSize {
  std::string compiler;
  double flash_bytes = 0;  ///< Code, tables and library helpers.
};

/// A measured answer. It holds everything, so it opens without the plugin that made it.
struct Design {
  std::string name;
  std::string approximator;
  std::vector<Setting> parameters;
  ProvenKernel proven;
  Accuracy accuracy;
  std::vector<Setting> figures;  ///< Whatever else the approximator reports.
  /// A classifier's last hidden layer, as one `f64` output per unit. It is not exported as C.
  std::optional<ProvenKernel> transform;
  std::optional<CompiledSize> compiled;  ///< It is reported, but not saved.
};

/// The compiled size if there is one, else the estimate.
double flash_bytes(const Design& design);

/// The whole design as JSON, with a format version. Equal designs give equal bytes.
std::string save_design(const Design& design);
/// The text is untrusted: its kernel is validated and proven anew. Throws InputError.
Design parse_design(std::string_view json, const std::filesystem::path& origin);
Design read_design(const std::filesystem::path& file);
/// One JSON object: name, approximator, parameters, bits, flash, instructions, error,
/// worst_input and checked; figures if there are any; a classifier's labels and confusions.
std::string summary_json(const Design& design);

}  // namespace bitbudget
