#pragma once

#include <bitbudget/optimizer.hpp>
#include <string>

namespace bitbudget::app {

/// The winner beside the plain table, then the runners-up. The first contestant has a design.
std::string fit_table(const FitSummary& summary, const CostUnit& unit);

/// One line on how a contestant fared.
std::string outcome_text(const Contestant& contestant, const CostUnit& unit);

}  // namespace bitbudget::app
