#pragma once

#include <bitbudget/columns.hpp>
#include <bitbudget/port.hpp>
#include <vector>

namespace bitbudget {

struct Signature {
  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

/// What is to be approximated. All methods may be called from several threads at once.
class Target {
 public:
  virtual ~Target() = default;

  /// The scenario's ports, completed with whatever the target knows about them.
  [[nodiscard]] virtual Signature signature() const = 0;

  /// The true outputs, in real units, for inputs inside their ranges.
  [[nodiscard]] virtual Columns reference(const Columns& inputs) const = 0;
};

}  // namespace bitbudget
