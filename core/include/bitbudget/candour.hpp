#pragma once

#include <bitbudget/optimizer.hpp>
#include <string>
#include <vector>

namespace bitbudget {

/// What a user should know about the data behind a fit: the target's own warnings, and what a
/// slightly looser limit would save if that is much. Nothing for a target that is not Measured.
std::vector<std::string> data_notes(const Optimizer& optimizer, const Scenario& scenario,
                                    const Contestant& winner);

/// For scattered rows, the error per output on rows that a twin of the winner was fitted without,
/// as `left_out_error` figures. Nothing for other targets.
std::vector<Setting> left_out_errors(const Optimizer& optimizer, const Scenario& scenario,
                                     const Registry& registry, const Contestant& winner);

}  // namespace bitbudget
