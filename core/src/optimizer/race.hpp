#pragma once

#include <bitbudget/optimizer.hpp>

#include "optimizer/search.hpp"

namespace bitbudget {

/// How far behind the winner a finalist may be.
constexpr double kFinalistMargin = 1.5;

struct Entrant {
  std::string name;
  bool competes = true;
  bool is_baseline = false;  ///< It is searched to the end, however far behind.
  std::string reason;        ///< Why it is out.
};

/// Runs the searches of all branches in step. Each round's candidates are built in parallel, and
/// their trials are observed in a fixed order, so the number of threads changes nothing.
class Race {
 public:
  Race(std::vector<Entrant> entrants, std::span<const Branch> branches, const Demand& demand,
       const Gauge& gauge);

  /// Searches and verifies, until each entrant's best trial is verified.
  void run(const FitOptions& options = {});

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const std::vector<Entrant>& entrants() const { return entrants_; }
  [[nodiscard]] const std::vector<Search>& searches() const { return searches_; }
  /// The search that holds an entrant's best trial; null if it has none.
  [[nodiscard]] const Search* leader(std::size_t entrant) const;
  /// It stopped short of the goal, which a rival has reached.
  [[nodiscard]] bool is_outrun(const Search& search) const;
  [[nodiscard]] int builds(std::size_t entrant) const;
  /// Of these searches, the one with the best trial. Where costs are within 3%, the fewest
  /// instructions win.
  [[nodiscard]] const Search* pick(std::span<const Search* const> searches) const;

 private:
  /// One round. False once no search has anything left to try.
  bool advance(const std::function<void(const std::string&)>& trace);
  /// Verifies each entrant's best trial. False if all of them were verified already.
  bool verify();
  [[nodiscard]] double rival(const Search& search) const;
  [[nodiscard]] bool may_go_on(Search& search) const;

  std::vector<Entrant> entrants_;
  std::vector<Search> searches_;
  std::vector<double> resting_;  // Per search: the rival against which it had nothing to try.
  Demand demand_;
  double spent_ = 0;
  bool keeps_finalists_ = false;
  const Gauge* gauge_;
  Columns suspects_;  // Inputs that verification found worse than the search had.
};

}  // namespace bitbudget
