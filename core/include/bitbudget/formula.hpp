#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace bitbudget {

/// An arithmetic expression of named variables. It is cheap to copy, and safe in any thread.
class Formula {
 public:
  /// Throws InputError that says what is wrong and where in `text`; the caller adds file and key.
  Formula(std::string text, std::vector<std::string> variables);

  /// One column per variable, each as long as `results`. Results may be infinite or NaN.
  void evaluate(std::span<const std::vector<double>> columns, std::span<double> results) const;

  /// The value of an expression without variables.
  static double constant(const std::string& text);
  /// The variables that `text` uses, in order of first appearance.
  static std::vector<std::string> variables_of(const std::string& text);

 private:
  struct Source;
  std::shared_ptr<const Source> source_;
};

}  // namespace bitbudget
