#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/candour.hpp>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/measured.hpp>

#include "problem/specification.hpp"

namespace bitbudget {

std::vector<std::string> data_notes(const Optimizer& optimizer, const Scenario& scenario,
                                    const Contestant& winner) {
  constexpr double kLooser = 1.25;
  // A smooth curve's size falls by a tenth at most for that; a fifth says that noise is being
  // stored.
  constexpr double kTelling = 0.8;
  const auto* measured = dynamic_cast<const Measured*>(&optimizer.target());
  if (measured == nullptr) return {};
  std::vector<std::string> notes = measured->warnings();
  if (!winner.reached || scenario.goal.budget_bits) return notes;
  const double looser = kLooser * optimizer.limit().value();
  const Contestant relaxed = optimizer.fit(winner.approximator, {looser});
  if (relaxed.reached && relaxed.cost < kTelling * winner.cost) {
    notes.push_back(
        fmt::format("the limit is close to the noise in the data: a limit of {:.3g} would take "
                    "{:.0f} {} in place of {:.0f}",
                    looser, relaxed.cost, optimizer.cost_unit().name, winner.cost));
  }
  return notes;
}

std::vector<Setting> left_out_errors(const Optimizer& optimizer, const Scenario& scenario,
                                     const Registry& registry, const Contestant& winner) {
  const auto* measured = dynamic_cast<const Measured*>(&optimizer.target());
  if (measured == nullptr || !measured->is_scattered()) return {};
  Measured::Split split = measured->split();
  const Specification all(optimizer.target(), scenario.goal);
  const Rows rows = all.rows(all.within_domain(split.left_out));
  if (rows.size() == 0) return {};
  const Contestant twin =
      Optimizer(std::move(split.kept), scenario, registry)
          .fit(winner.approximator, {optimizer.limit(), scenario.goal.budget_bits});
  if (!twin.design) return {};
  const Columns errors = all.errors(rows, 0, run(twin.design->proven.kernel, rows.inputs));
  std::vector<Setting> figures;
  for (std::size_t port = 0; port < errors.size(); ++port) {
    double largest = 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      largest = std::max(largest, errors[port][row] * all.error_unit(port, rows, row));
    figures.push_back(
        {errors.size() == 1 ? "left_out_error" : "left_out_error_" + all.outputs()[port].name,
         largest});
  }
  return figures;
}

}  // namespace bitbudget
