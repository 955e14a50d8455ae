#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/ranges.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace bitbudget {

/// A parameter's value: a number, or the word of a choice.
struct Setting {
  std::string name;
  std::variant<double, std::string> value;
  bool operator==(const Setting&) const = default;
};

/// What verification measured.
struct Accuracy {
  std::vector<double> error;  ///< Per output: the largest absolute error, in real units.
  std::vector<std::vector<double>> worst_input;  ///< Per output: the real inputs where it occurs.
  bool exhaustive = false;                       ///< Every input code was tried.
  bool operator==(const Accuracy&) const = default;
};

/// A measured answer. It holds everything, so it opens without the plugin that made it.
struct Design {
  std::string name;
  std::string approximator;
  std::vector<Setting> parameters;
  ProvenKernel proven;
  Accuracy accuracy;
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
