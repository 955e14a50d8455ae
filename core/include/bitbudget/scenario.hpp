#pragma once

#include <bitbudget/port.hpp>
#include <bitbudget/settings.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget {

/// The `[goal]` table.
struct Goal {
  Settings settings;  ///< For messages about its keys.
  std::optional<double> max_error;
  std::optional<double> budget_bits;
  std::string cost = "flash";
  std::string error_model = "calibrated";
  std::vector<std::string> approximators;  ///< Empty: all that suit the target.
  bool is_rms = false;                     ///< The error is a root mean square, not the largest.
  std::string weight;  ///< A formula for how often each input occurs; empty for evenly.
  bool equal_bits = false;
  std::uint64_t seed = 0;
  std::optional<double> max_instructions;
  bool symmetry = true;  ///< Designs may fold the target.
};

/// A scenario as written. Its target completes the ports; its plugins check their own tables.
struct Scenario {
  std::string name;  ///< A C identifier that clashes with nothing in C, C++ or their libraries.
  std::string target_kind = "formula";
  Settings target;  ///< `[target]`, without `kind`.
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  Goal goal;
  Settings approximators;  ///< `[approximator]`: one table per name.
};

/// `assignments` are as in Settings::with. Throws InputError.
Scenario read_scenario(const std::filesystem::path& file,
                       std::span<const std::string> assignments = {});
Scenario parse_scenario(std::string_view toml, const std::filesystem::path& origin,
                        std::span<const std::string> assignments = {});

/// The bits in "708 bit", "128 B", "4 kB" or "4KiB". Throws InputError.
double parse_size(std::string_view text);

}  // namespace bitbudget
