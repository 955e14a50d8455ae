#pragma once

#include "map_kernel.hpp"
#include "maps.hpp"

namespace bitbudget::kohonen {

/// Brause's error model of section 3.4: B n^b, plus every rounding error at its worst.
class ErrorBound {
 public:
  /// Trains a few small maps of this kind, and fits B and b to them.
  ErrorBound(const Maps& maps, Centres centres, bool polished);

  [[nodiscard]] double at(std::span<const double> counts, const Precision& precision) const;

 private:
  /// The error that each group's rounding would make at a width of 0 bits.
  struct Resolution {
    double centres = 0;
    double values = 0;
    Position slopes{};  ///< Per axis, if that had one neuron.
  };

  static Resolution resolution_of(const Map& map, const ProblemTeacher& teacher, Ranges ranges);

  double factor_ = 0;
  double exponent_ = -2;
  Resolution per_entry_;
  Resolution per_group_;
};

}  // namespace bitbudget::kohonen
