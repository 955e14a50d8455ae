#pragma once

#include <bitbudget/approximator.hpp>
#include <memory>

namespace bitbudget::piecewise {

/// Tensor B-splines. Throws Unsuitable unless the problem has 2 to 4 inputs.
std::unique_ptr<Approximator> make_tensor_spline(const Problem& problem);

}  // namespace bitbudget::piecewise
