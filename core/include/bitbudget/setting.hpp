#pragma once

#include <string>
#include <variant>

namespace bitbudget {

/// A named number or word: a parameter's value, or a figure to report.
struct Setting {
  std::string name;
  std::variant<double, std::string> value;
  bool operator==(const Setting&) const = default;
};

}  // namespace bitbudget
