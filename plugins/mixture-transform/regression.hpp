#pragma once

#include <bitbudget/approximator.hpp>
#include <memory>

namespace bitbudget::mixture {

/// The mixture as an approximator of functions: linear outputs over Gaussian components, Grim's
/// (1), or over their posteriors, (2).
std::unique_ptr<Approximator> make_regression(const Problem& problem);

}  // namespace bitbudget::mixture
