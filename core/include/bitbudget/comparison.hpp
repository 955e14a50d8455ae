#pragma once

#include <bitbudget/optimizer.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bitbudget {

/// How one approximator fared on one scenario, toward one goal.
struct ComparisonRow {
  std::string scenario;
  std::string approximator;
  Aim goal;
  bool reached = false;
  /// If not, the figures below are empty. A design that missed the goal is the nearest found.
  bool has_design = false;
  double cost = 0;
  std::string cost_unit;
  std::int64_t bits = 0;
  std::int64_t flash = 0;  ///< In bytes.
  std::int64_t instructions = 0;
  double error = 0;  ///< Measured, on the scale of the goal's limit.
  std::optional<double> predicted_error;
  std::vector<Setting> parameters;
  std::vector<Setting> tables;  ///< The bits of each, by name.
  /// No design of its scenario is as good in cost, error and instructions, and better in one.
  bool on_front = false;
  std::string reason;  ///< Why the goal was not reached.
};

}  // namespace bitbudget
