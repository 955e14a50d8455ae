#pragma once

#include <bitbudget/optimizer.hpp>

#include "optimizer/trial.hpp"

namespace bitbudget {

/// The branch's continuous optimum, from as few and as small builds as its error model allows. The
/// approximator's name and the output information are left to the caller. Nothing if no build
/// works, or if it is sure to lose to `rival`, as in Search::propose.
std::optional<Plan> plan_branch(const Branch& branch, const Demand& demand, const Gauge& gauge,
                                double rival);

}  // namespace bitbudget
