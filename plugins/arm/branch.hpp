#pragma once

#include <functional>
#include <stdexcept>

#include "solver.hpp"

namespace bitbudget::arm {

/// With two joints, the third side is {0, 0}.
using Box = std::array<Interval, 3>;

Triple centre_of(const Box& box);

/// Why a branch does not hold a box: `what()` continues the sentence "the point ...".
class Obstacle : public std::runtime_error {
 public:
  Obstacle(const Triple& at, const std::string& problem) : std::runtime_error(problem), point(at) {}

  Triple point;
};

/// One continuous solution of the inverse kinematics over a box, within the joint limits.
class Branch {
 public:
  /// `at_centre` puts the tip at the centre of the box. Throws Obstacle.
  Branch(Solver solver, const Box& box, const Triple& at_centre);

  /// NaN where a point outside the box cannot be reached.
  [[nodiscard]] Triple values_at(const Triple& point) const;

 private:
  struct Posture {
    Triple point{};
    Triple values{};
  };
  using Objective = std::function<double(const Triple& values)>;

  [[nodiscard]] Triple point_of(std::size_t node) const;
  [[nodiscard]] std::vector<std::size_t> neighbours(std::size_t node) const;
  /// Solver::follow, throwing the Obstacle that stops it.
  [[nodiscard]] Triple move(const Triple& values, const Triple& point) const;
  void fill(const Triple& at_centre);
  /// The least in the whole box, between the nodes too.
  [[nodiscard]] Posture minimum(const Objective& objective) const;
  [[nodiscard]] Posture downhill(Posture posture, const Objective& objective) const;
  void fit_limits(std::size_t index);

  Solver solver_;
  Box box_;
  double sign_;
  std::vector<std::size_t> strides_;  ///< Per axis, between neighbours in `nodes_`.
  std::vector<Triple> nodes_;         ///< The joint values on a lattice over the box.
};

/// The reason that the tip cannot be moved to a point at which the arm is singular.
Obstacle singularity_at(const Triple& point);
Obstacle out_of_reach_at(const Triple& point);

}  // namespace bitbudget::arm
