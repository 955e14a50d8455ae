#pragma once

#include <bitbudget/kernel.hpp>
#include <bitbudget/target.hpp>

namespace bitbudget {

/// A kernel's raw inputs and results, held against a target. An input outside its range counts as
/// the nearer end. The target must outlive this.
class Against {
 public:
  Against(const Kernel& kernel, const Target& target, Columns inputs, Columns results);

  /// The true outputs, in real units.
  [[nodiscard]] Columns wanted() const;
  /// Absolute, in real units: one column per output, or one in all for an Inverse.
  [[nodiscard]] Columns errors() const;

 private:
  const Target& target_;
  Columns inputs_;
  Columns results_;
};

}  // namespace bitbudget
