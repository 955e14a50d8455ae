#pragma once

#include <bitbudget/scenario.hpp>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace bitbudget {

/// One promise of an interface, held against one offer.
struct Check {
  enum class Result { passed, failed, skipped };
  std::string offer;
  std::string promise;
  Result result = Result::passed;
  std::string reason;  ///< One line, unless it passed.
};

/// Checks all that a library offers, whether or not it is loaded already. A target is checked on
/// each of the scenarios that name it, or else on a default. Exported C is built with `cc`.
/// Throws InputError for what is no plugin, and for a scenario that is wrong or of another target.
std::vector<Check> check_plugin(const std::filesystem::path& library,
                                std::span<const Scenario> scenarios = {});

}  // namespace bitbudget
