#pragma once

#include <map>

#include "export/c_text.hpp"

namespace bitbudget::exporting {

/// Prints the arguments and results, and their conversion from and to integers.
class PortPrinter {
 public:
  PortPrinter(const Kernel& kernel, Names& names);

  [[nodiscard]] const std::string& input_name(std::size_t input) const { return inputs_[input]; }
  [[nodiscard]] const std::string& output_name(std::size_t output) const {
    return outputs_[output];
  }
  [[nodiscard]] const std::string& features_name() const { return features_; }
  [[nodiscard]] std::string signature(const std::string& function) const;
  /// The definition of NAME_outside.
  [[nodiscard]] std::string outside(const std::string& function) const;
  /// An `#error` for compilers that lack a type of the ports.
  [[nodiscard]] std::string requirements() const;

  /// An expression for an input's code, in the type that `code_word` gives.
  std::string code(std::size_t index);
  /// An `int32_t` expression for a float feature, scaled and truncated.
  std::string feature_code(const std::string& feature, const std::string& exponent);
  /// The statement that hands over an array.
  std::string array_result(std::size_t index, const std::string& array);
  /// The statement that hands over a result. `value` can follow a cast.
  [[nodiscard]] std::string result(std::size_t index, const std::string& value, Word word) const;
  /// The helpers that the codes so far need.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  [[nodiscard]] std::string input_list() const;

  const Kernel& kernel_;
  Names& names_;
  std::string features_;
  std::vector<std::string> inputs_, outputs_;
  std::map<std::string, std::string> helpers_;
  std::string definitions_;
};

/// The type of a float input's code.
Word code_word(const KernelInput& input);

}  // namespace bitbudget::exporting
