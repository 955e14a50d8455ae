#pragma once

#include <bitbudget/optimizer.hpp>
#include <string>

namespace bitbudget::app {

/// Gives every design of the summary its size under `compiler`. Where the cost is flash, it ranks
/// them anew on those sizes, and holds the budget on them. Throws InputError if a build fails.
void rank_compiled(FitSummary& summary, const std::string& compiler, const Scenario& scenario,
                   const Registry& registry);

}  // namespace bitbudget::app
