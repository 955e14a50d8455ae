#pragma once

// Finite mixtures, fitted by EM. Equation numbers are those of Grim (1996). Results do not depend
// on the thread count. Arguments that break a stated rule throw std::invalid_argument.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace bitbudget::em {

using Label = std::int32_t;

/// A view of finite, row-major values.
struct Rows {
  std::span<const float> values;
  std::size_t columns = 1;
  std::span<const Label> labels = {};  ///< Each row's class, from 0. Empty: all are of one class.

  [[nodiscard]] std::size_t count() const { return values.size() / columns; }
  [[nodiscard]] std::span<const float> row(std::size_t index) const {
    return values.subspan(index * columns, columns);
  }
};

enum class Family {
  tied_gaussian,      ///< A variance for each column, the same in all components.
  diagonal_gaussian,  ///< A variance for each column and component.
  bernoulli,          ///< Values are 0 or 1.
  categorical,        ///< Values are 0, 1, 2 and so on. An unknown one is evidence of nothing.
};

[[nodiscard]] constexpr bool is_gaussian(Family family) {
  return family == Family::tied_gaussian || family == Family::diagonal_gaussian;
}

/// Components F(x|m) whose columns are independent, shared by the classes as in (5).
struct Mixture {
  Family family = Family::diagonal_gaussian;
  std::size_t components = 0;
  std::size_t columns = 0;
  std::vector<std::size_t> levels;  ///< Categorical: how many values each column takes.
  /// components x width(), in the rows' units. Bernoulli: the probability of 1. Categorical: the
  /// probability of each level, column after column.
  std::vector<double> means;
  std::vector<double> variances;  ///< Gaussian: components x columns. Tied ones repeat one row.
  /// classes() x components: f(m, class) of (6), which sums to 1. EM keeps a zero at zero. A
  /// component that loses all its rows keeps its means and gets the weight zero.
  std::vector<double> joint;
  std::vector<double> floors;  ///< For each column, the least variance or probability in EM.

  [[nodiscard]] std::size_t width() const { return means.size() / components; }
  [[nodiscard]] std::size_t classes() const { return joint.size() / components; }
  [[nodiscard]] std::vector<double> weights() const;  ///< f(m)
  /// classes() x components: f(m|class) of (5). Zeros for a class without rows.
  [[nodiscard]] std::vector<double> component_given_class() const;
  /// components x classes(): p(class|m) of (9). Zeros for a component without weight.
  [[nodiscard]] std::vector<double> class_given_component() const;

  bool operator==(const Mixture&) const = default;
};

struct Options {
  Family family = Family::diagonal_gaussian;
  std::size_t components = 1;
  std::size_t classes = 0;  ///< 0: one more than the highest label.
  /// Gives each component to one class, in class order: one to each class that has rows, for which
  /// there must be enough, and the rest in proportion to the rows.
  bool owned = false;
  std::vector<std::size_t> levels = {};  ///< Categorical. Empty: one more than the highest value.
  /// From 1e-6 to 1: the least variance as a share of the column's own, or the least probability
  /// as a share of the uniform one.
  double floor = 1e-3;
  std::uint64_t seed = 0;
  std::size_t max_steps = 50;
  double tolerance = 1e-3;  ///< Stops when a step gains less, in nats per row.
};

/// Where EM starts: k-means++ on a subsample of the standardized rows.
[[nodiscard]] Mixture initial_mixture(const Rows& rows, const Options& options);

/// One EM step. Returns the mean log-likelihood of a row, in nats, before the step: of P(x), or of
/// P(x, class) for rows with labels. A mixture of several classes needs labels.
double step(Mixture& mixture, const Rows& rows);

struct Fit {
  Mixture mixture;
  /// Of the start and after each step. They never fall, and the last is that of `mixture`.
  std::vector<double> log_likelihoods;
  bool converged = false;
};

/// Steps from initial_mixture() until the tolerance or max_steps is reached.
[[nodiscard]] Fit fit(const Rows& rows, const Options& options);

/// The one-to-one map of (11). The logarithm is natural; it stays finite where the identity
/// underflows to 0, and is minus infinity only for a component without weight.
enum class Map { identity, logarithm };

/// Receives the mapped posteriors of the rows from `first` on: some rows x components.
using BlockVisitor = std::function<void(std::size_t first, std::span<const float> block)>;

/// Visits f(m|x) of (8), block by block, in several threads at once and in any order. Ignores
/// labels.
void for_each_posterior_block(const Mixture& mixture, const Rows& rows, Map map,
                              const BlockVisitor& visit);

/// The transform (11) of all rows at once: rows x components.
[[nodiscard]] std::vector<float> posteriors(const Mixture& mixture, const Rows& rows,
                                            Map map = Map::identity);

/// p(class|x) of (9): rows x classes.
[[nodiscard]] std::vector<float> class_posteriors(const Mixture& mixture, const Rows& rows);

}  // namespace bitbudget::em
