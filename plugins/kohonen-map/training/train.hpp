#pragma once

#include "map.hpp"

namespace bitbudget::kohonen {

/// Turns a map's answers into true pairs nearby. It may mend the outputs, as an example does, or
/// the codes, as an arm does by moving. A row with NaN teaches nothing.
class Teacher {
 public:
  virtual ~Teacher() = default;
  [[nodiscard]] virtual Pairs correct(Pairs answers) const = 0;
};

/// Training takes this many steps per neuron.
constexpr int kEpochs = 40;

/// A map on a finer lattice that answers as `coarse` does.
Map grown(const Map& coarse, Lattice lattice);

/// Kohonen's neighbourhood rule with the error correction of Ritter, Martinetz and Schulten. The
/// map must be roughly in order already, as a grown one is: a step reaches only the winner and the
/// neurons next to it.
void train(Map& map, const Teacher& teacher);

}  // namespace bitbudget::kohonen
