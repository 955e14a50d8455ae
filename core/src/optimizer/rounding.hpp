#pragma once

#include "optimizer/forecast.hpp"

namespace bitbudget {

/// A whole-numbered point that is expected to cost no more than a cap.
struct Proposal {
  Point point;
  double error = 0;  ///< Expected.
  double cost = 0;   ///< Expected.
};

/// Turns real-valued optima into whole numbers. One dimension, the pivot, takes up the slack: it
/// rises until the cap is spent or, given an error to aim at, until that is expected to hold.
class Rounding {
 public:
  Rounding(const Space& space, const Forecast& forecast, double cost_cap, std::optional<double> aim)
      : space_(&space), forecast_(&forecast), cost_cap_(cost_cap), aim_(aim) {}

  /// The point with its pivot set; nothing if it is over the cap even so.
  [[nodiscard]] std::optional<Proposal> settle(Point point, const Dimension* pivot) const;
  /// The whole-numbered points around `centre`, each settled.
  [[nodiscard]] std::vector<Proposal> around(const Point& centre) const;
  /// The points one move from a whole-numbered one, each settled. Unlike `around`, these include
  /// what only code rewards: a native width, a count that is a power of two.
  [[nodiscard]] std::vector<Proposal> neighbours(const Point& point) const;

  /// One long step along each dimension, each settled.
  [[nodiscard]] std::vector<Proposal> strides(const Point& point) const;
  /// Far more than the neighbours: each count moved in many ways, alone and with each other
  /// dimension. Rounding makes some of these lucky, which no model foresees.
  [[nodiscard]] std::vector<Proposal> outskirts(const Point& point) const;

 private:
  [[nodiscard]] Point with_free_bits(Point point, const Dimension* pivot) const;

  const Space* space_;
  const Forecast* forecast_;
  double cost_cap_;
  std::optional<double> aim_;
};

}  // namespace bitbudget
