#pragma once

#include <cstdint>
#include <optional>

#include "support/compiled.hpp"

namespace bitbudget::testing {

/// A seeded function and goal, fitted by each approximator in turn: the best design of each, with
/// inputs. Odd seeds have integer ports.
std::vector<Trial> fitted_functions(std::uint64_t seed, int most_output_bits = 16);

/// A seeded curve as a piecewise polynomial of a seeded layout and degree, if those can make one.
std::optional<Trial> fitted_polynomial(std::uint64_t seed);

/// A classifier for one of the project's scenarios, at a seeded budget.
Trial fitted_classifier(std::uint64_t seed);

}  // namespace bitbudget::testing
