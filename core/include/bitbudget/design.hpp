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
  bool operator==(const Confusion&) const = default;
};

/// What verification measured.
struct Accuracy {
  std::vector<double> error;  ///< Per output: the largest absolute error, in real units.
  std::vector<std::vector<double>> worst_input;  ///< Per output: the real inputs where it occurs.
  bool exhaustive = false;                       ///< Every input code was tried.
  /// A classifier has these and no worst input. Its one error is that on the first of them.
  std::vector<Confusion> confusions;
  bool operator==(const Accuracy&) const = default;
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
};

/// The whole design as JSON, with a format version. Equal designs give equal bytes.
std::string save_design(const Design& design);
/// The text is untrusted: its kernel is validated and proven anew. Throws InputError.
Design parse_design(std::string_view json, const std::filesystem::path& origin);
Design read_design(const std::filesystem::path& file);
/// One JSON object: name, approximator, parameters, bits, flash, instructions, error,
/// worst_input and checked.
std::string summary_json(const Design& design);

}  // namespace bitbudget
