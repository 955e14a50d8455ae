#pragma once

#include <bitbudget/descent.hpp>

#include "em/mixture.hpp"

namespace bitbudget::mixture {

/// Each row less the mean of its class.
std::vector<float> residuals_within_classes(const em::Rows& rows, std::size_t classes);

/// columns x dimensions. For centred rows, it spans the directions in which they and their classes'
/// means vary most. Classes come out roughly round, and all dimensions vary about equally.
std::vector<float> initial_projection(const em::Rows& rows, std::size_t classes,
                                      std::size_t dimensions, Random& random);

}  // namespace bitbudget::mixture
