#pragma once

#include <bitbudget/balance.hpp>
#include <span>

#include "optimizer/trial.hpp"

namespace bitbudget {

struct Optimum {
  Point point;
  Balance balance;  ///< Its values are per Dimension.
};

/// What the error and cost models expect of unbuilt points, given the trials so far. The models
/// give the trend; the trials near a point correct it.
class Forecast {
 public:
  /// `anchor` is the trial near which the forecast must be best. Both outlive it.
  Forecast(const Branch& branch, std::span<const Trial> trials, const Trial& anchor);

  /// The error model alone.
  [[nodiscard]] double model_error(const Point& point) const;
  /// The cost model alone, on tables of any real width and the anchor's code.
  [[nodiscard]] double model_cost(const Point& point, double code_scale = 1) const;
  [[nodiscard]] double error(const Point& point) const;
  [[nodiscard]] double cost(const Point& point) const;

  /// Brause's balance on the models alone.
  [[nodiscard]] Optimum model_optimum(const Space& space, const Demand& demand) const;
  /// The same, with the models scaled to agree with the anchor.
  [[nodiscard]] Optimum optimum(const Space& space, const Demand& demand) const;

 private:
  struct Known {
    const Trial* trial;
    double surprise = 0;       // ln(measured error / model's)
    double cost_surprise = 0;  // Measured cost - model's
    unsigned round_counts = 0;
  };

  [[nodiscard]] double stored_cost(const Point& point, const Trial& like) const;

  const Branch* branch_;
  const Trial* anchor_;
  double floor_;  // An exact design still needs a logarithm.
  Predictor predictor_;
  std::vector<Known> known_;
};

}  // namespace bitbudget
