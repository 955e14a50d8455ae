#pragma once

#include <optional>

#include "chain.hpp"

namespace bitbudget::arm {

/// Numerical inverse kinematics, without regard to joint limits.
class Solver {
 public:
  /// A posture with less dexterity than this counts as singular.
  static constexpr double least_dexterity = 1e-5;

  /// `travel` stands in for the stroke of a prismatic joint that has no limits.
  Solver(Chain chain, double travel);

  [[nodiscard]] const Chain& chain() const { return chain_; }
  /// The arm's length, roughly.
  [[nodiscard]] double size() const { return size_; }
  /// The Jacobian's determinant, free of units. It is zero between two branches.
  [[nodiscard]] double dexterity(const Triple& values) const;
  /// In radians, with a slide by the arm's size counting as one.
  [[nodiscard]] double distance(const Triple& from, const Triple& to) const;
  /// Postures spread evenly over all that the joints can do.
  [[nodiscard]] std::vector<Triple> spread() const;

  /// Newton's method, given up unless it contracts at once and the dexterity keeps its `sign`.
  [[nodiscard]] std::optional<Triple> refine(Triple values, const Triple& point, double sign) const;

  struct Progress {
    Triple values{};
    bool arrived = false;
  };
  /// Moves the tip in a straight line, as far as it gets without a singularity.
  [[nodiscard]] Progress follow(const Triple& values, const Triple& point) const;

  /// The postures with the tip at `point`, those nearest the middle of the limits first.
  [[nodiscard]] std::vector<Triple> solutions(const Triple& point) const;
  /// The posture with the tip at `point` that `pose` can move to without a singularity.
  [[nodiscard]] std::optional<Triple> connect(const Triple& pose, const Triple& point) const;

 private:
  [[nodiscard]] Triple miss(const Triple& tip, const Triple& point) const;
  [[nodiscard]] std::optional<Triple> descend(Triple values, const Triple& point) const;
  /// `values`, moved by whole turns to lie nearest to `other`.
  [[nodiscard]] Triple beside(Triple values, const Triple& other) const;
  [[nodiscard]] bool clear_between(const Triple& from, const Triple& to) const;

  Chain chain_;
  double size_ = 0;
  Triple per_unit_{{1, 1, 1}};  ///< Turns joint values into the radians of `distance`.
  double per_volume_ = 1;       ///< Turns a determinant into dexterity.
  Triple middle_{};
};

}  // namespace bitbudget::arm
