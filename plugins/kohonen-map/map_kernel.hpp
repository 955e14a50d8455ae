#pragma once

#include <bitbudget/approximator.hpp>

#include "storage.hpp"

namespace bitbudget::kohonen {

/// The paper's I_w, I_theta and I_A. They are whole unless a bound is asked for.
struct Precision {
  double centre_bits = 0;
  double value_bits = 0;
  double slope_bits = 0;
  Ranges ranges = Ranges::entry;
};

/// Rounds a map and writes it down.
Approximation write_map(const Map& map, const Precision& precision, const Problem& problem,
                        Builder& builder, std::span<const Value> inputs);

}  // namespace bitbudget::kohonen
