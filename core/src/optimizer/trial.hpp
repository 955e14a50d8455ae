#pragma once

#include <bitbudget/error_model.hpp>
#include <limits>
#include <memory>
#include <optional>

#include "measure/gauge.hpp"
#include "optimizer/space.hpp"
#include "problem/frame.hpp"

namespace bitbudget {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Candidate {
  ProvenKernel proven;
  Remarks remarks;
};

/// One point, built and measured.
struct Trial {
  Point point;
  double error = kInfinity;
  double cost = kInfinity;
  double log_loss = 0;
  double work = 0;
  Footprint footprint;
  /// Footprint::other_bytes if all its tables were packed, and if none were.
  double packed_bytes = 0;
  double native_bytes = 0;
  std::string failure;                         ///< Why it has no kernel.
  std::string breach;                          ///< A promise that its kernel breaks.
  bool too_slow = false;                       ///< That promise is `max_instructions`.
  std::shared_ptr<const Candidate> candidate;  ///< Dropped once it cannot win.
  std::optional<Accuracy> accuracy;            ///< Once it is verified.
  std::vector<Setting> figures;
  std::optional<ProvenKernel> transform;
};

/// The goal in the optimizer's terms.
struct Demand {
  std::optional<double> limit;
  std::optional<double> budget;  ///< In the cost model's unit. With one, the error is minimized.

  double counted_rows = 0;  ///< If errors are shares of so many rows, and thus noisy.

  [[nodiscard]] bool is_noisy() const { return counted_rows > 0; }
  [[nodiscard]] double standard_error(double error) const;
  /// It breaks no promise, and keeps the bound under which the other figure is minimized.
  [[nodiscard]] bool admits(const Trial& trial) const;
  [[nodiscard]] bool is_met(const Trial& trial) const;
  /// The figure that is minimized.
  [[nodiscard]] double objective(const Trial& trial) const;
  /// Of two that it does not admit, the nearer is the better.
  [[nodiscard]] bool prefers(const Trial& one, const Trial& other) const;
  /// The position of the best. Errors within one standard error tie, and the log-loss decides.
  [[nodiscard]] std::size_t best_of(std::span<const Trial* const> trials) const;
};

/// One approximator with its choices made, and the models that predict it.
struct Branch {
  std::size_t contestant = 0;
  const Frame* frame = nullptr;
  const Approximator* approximator = nullptr;
  Space space;
  const CostModel* cost_model = nullptr;
  const ErrorModel* error_model = nullptr;
  const ErrorModel* calibrated = nullptr;  ///< For what `error_model` cannot predict.
  double max_instructions = kInfinity;
  bool is_folded = false;

  [[nodiscard]] Candidate build(const Point& point) const;
  [[nodiscard]] Candidate complete(Built built) const;
  /// A point that yields no sound kernel gives a trial with a failure.
  [[nodiscard]] Trial attempt(const Point& point, const Gauge& gauge,
                              const Columns& suspects) const;
  /// Fills in a trial's footprint and cost, and its breach if it is too slow.
  void price(const Candidate& candidate, Trial& trial) const;
  /// Checks the cost model's answer.
  [[nodiscard]] double cost(const Footprint& footprint) const;
};

}  // namespace bitbudget
