#pragma once

#include <bitbudget/columns.hpp>

namespace bitbudget {

/// A target whose outputs are a means to reach its inputs, as an arm's joint angles are, derives
/// from this too. It has one error: the distance from the inputs to where the outputs lead.
class Inverse {
 public:
  virtual ~Inverse() = default;

  /// Where the outputs lead, all in real units. NaN for outputs that are not allowed.
  [[nodiscard]] virtual Columns forward(const Columns& outputs) const = 0;

  /// Per row, the distance from `inputs` to where `outputs` lead. Infinite if they are not allowed.
  [[nodiscard]] std::vector<double> misses(const Columns& inputs, const Columns& outputs) const;

  /// Its derivatives, indexed [output][input][row], by differences toward the side that is allowed.
  [[nodiscard]] std::vector<Columns> derivatives(const Columns& outputs) const;
};

}  // namespace bitbudget
