#pragma once

#include <bitbudget/optimizer.hpp>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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

/// One line of titles, then one line per row.
std::string comparison_csv(std::span<const ComparisonRow> rows);
/// A list with one object per row.
std::string comparison_json(std::span<const ComparisonRow> rows);

/// The rungs of "64B:64kB" or "64B,1kB:4kB", and of "1e-2:1e-6". A range has `steps` rungs in equal
/// ratios: by default about 2 for budgets and 10 for errors. Throws InputError.
std::vector<Aim> budget_ladder(std::string_view text, std::optional<int> steps = {});
std::vector<Aim> error_ladder(std::string_view text, std::optional<int> steps = {});

struct ComparedScenario {
  Scenario scenario;
  /// These two must change whenever the scenario does, since they identify its saved points.
  std::string wording;
  std::filesystem::path file;  ///< Empty for none.
};

/// The processes that share a comparison. Rank 0 leads.
class Ranks {
 public:
  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  /// Waits for the leader's answer. Several threads may call it.
  virtual std::string ask(const std::string& question) = 0;
  /// Tells the leader that this rank has no more questions.
  virtual void leave() = 0;
  /// The leader's part: returns once all others have left.
  virtual void serve(const std::function<std::string(int, const std::string&)>& answer) = 0;
};

struct ComparisonOptions {
  /// Finished points are saved here, and reused. Empty for none.
  std::filesystem::path folder;
  /// Called after each point, from one thread at a time.
  std::function<void(const std::string&)> progress;
  Ranks* ranks = nullptr;
};

/// Every approximator on every scenario at every rung. The rows depend neither on the number of
/// threads or ranks, nor on what was saved before.
class Comparison {
 public:
  /// An empty ladder stands for each scenario's own goal. The registry must outlive this.
  /// Throws InputError.
  Comparison(const std::vector<ComparedScenario>& scenarios, const std::vector<Aim>& ladder,
             const Registry& registry);
  ~Comparison();

  /// By scenario, approximator and rung. Only the leader gets any. Throws InputError.
  [[nodiscard]] std::vector<ComparisonRow> run(const ComparisonOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bitbudget
