#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace bitbudget::app {

/// One option of a command, declared once: parsing and `--help` derive from it.
struct Flag {
  std::string name;         ///< Without dashes. "output,o" adds a short form.
  std::string placeholder;  ///< For its value; empty if it takes none.
  std::string help;
  bool repeatable = false;
};

/// What the user typed after the command's name.
class Arguments {
 public:
  /// Throws InputError.
  Arguments(const std::vector<std::string>& words, std::span<const Flag> flags);

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  [[nodiscard]] std::string value(const std::string& flag, const std::string& fallback = {}) const;
  [[nodiscard]] std::vector<std::string> values(const std::string& flag) const;
  /// Throws InputError.
  [[nodiscard]] int whole_number(const std::string& flag, int least, int most) const;
  /// The words that belong to no flag.
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

std::string describe_flags(std::span<const Flag> flags);

}  // namespace bitbudget::app
