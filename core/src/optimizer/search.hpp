#pragma once

#include <map>
#include <vector>

#include "optimizer/rounding.hpp"

namespace bitbudget {

/// The search within one branch, as rounds of proposing points and observing their trials. The
/// model proposes; measurements decide.
class Search {
 public:
  Search(Branch branch, const Demand& demand);

  [[nodiscard]] const Branch& branch() const { return branch_; }
  [[nodiscard]] std::span<const Trial> trials() const { return trials_; }
  [[nodiscard]] double spent() const { return spent_; }
  /// The error that was expected of a point when it was proposed.
  [[nodiscard]] std::optional<double> predicted(const Point& point) const;
  /// Null while no trial has a kernel.
  [[nodiscard]] const Trial* best() const { return best_ ? &trials_[*best_] : nullptr; }

  /// The next points to build. `rival` is the objective that it must beat to matter. There are none
  /// once the choice stands still, or once it cannot beat the rival.
  [[nodiscard]] std::vector<Point> propose(double rival);
  void observe(Trial trial);
  /// Replaces the best trial's error by the verified one.
  void correct_best(const Verdict& verdict);

  /// Before its first round: begin with the counts and widths that did well under other choices.
  void start_like(const Search& other);

 private:
  void find_best();
  [[nodiscard]] std::vector<Point> first_points() const;
  [[nodiscard]] std::vector<Point> propose_coarsely(double rival);
  [[nodiscard]] std::vector<Point> propose_tolerance(double rival);
  [[nodiscard]] std::optional<double> tolerance_for_limit(double rival) const;
  [[nodiscard]] std::optional<double> tolerance_for_budget(double rival) const;
  /// From the approximator's guess at its tables, scaled to agree with a trial if there is one.
  [[nodiscard]] double expected_cost(double tolerance, const Trial* like) const;
  [[nodiscard]] double affordable_tolerance(const Trial* like) const;
  [[nodiscard]] std::vector<Point> probes() const;
  /// The space, with its counts no more than a few times the largest that were built.
  [[nodiscard]] Space trusted_space() const;
  [[nodiscard]] int patience() const;
  [[nodiscard]] std::size_t batch_size() const;
  void choose(std::vector<Proposal> proposals, double aim, double doubt, std::size_t up_to,
              std::vector<Point>& chosen);

  Branch branch_;
  Demand demand_;
  std::vector<Trial> trials_;
  std::optional<std::size_t> best_;
  std::map<Point, std::optional<double>> asked_;  // With the error expected.
  int rounds_ = 0;
  int fruitless_ = 0;  // Builds since the last gain.
  int near_misses_ = 0;
  int corrections_ = 0;
  double spent_ = 0;
  double expected_code_bytes_ = 0;
  std::optional<double> rival_cost_;
};

}  // namespace bitbudget
