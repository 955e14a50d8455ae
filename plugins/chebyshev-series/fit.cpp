#include "fit.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "model.hpp"

namespace bitbudget::chebyshev {
namespace {

constexpr std::size_t kMostTerms = 480;
constexpr double kNegligible = 1.0 / 64;  // Of the tolerance, for a candidate term.
constexpr double kNotable = 1.0 / 8;      // A term that is likely to stay.
constexpr double kAim = 0.97;             // The rest is for what lies between the rows.
constexpr int kHeaderBits = 6;
constexpr int kMostWidth = 24;
constexpr int kMostRefits = 3;

/// A minimax fit in real numbers, with the weighted least squares that stand in for it.
struct Stage {
  Subset subset;
  Eigen::VectorXd values;
  Eigen::ArrayXf weights;
  Eigen::MatrixXd normal;
  double worst = HUGE_VAL;
  double mean_square = 0;  // Weighted. No fit of these terms has a smaller worst square.
};

struct Rounded {
  Subset subset;
  Eigen::VectorXd steps;
  Eigen::VectorXd counts;
};

/// Finds few and short coefficients for one model.
class Fitter {
 public:
  explicit Fitter(const Model& model) : model_(model) {}

  /// Puts them in place of what `series` held for these outputs, or returns false.
  bool fit_into(Series& series) {
    for (std::vector<Stage> stages = thin_out(); !stages.empty(); stages.pop_back())
      try_steps(stages.back());
    series.work += work_;
    if (!best_) return false;
    std::erase_if(series.coefficients, [&](const auto& entry) {
      return std::ranges::binary_search(model_.terms(), entry.first);
    });
    double drift = 0;  // Of the polynomials, per unit in their last place.
    for (Index i = 0; i < best_->steps.size(); ++i) {
      const Index term = best_->subset[i];
      series.exponents[model_.terms()[term].output] =
          static_cast<int>(std::lround(std::log2(best_->steps[i] * model_.unit(term))));
      drift +=
          std::pow(best_->counts[i] * best_->steps[i] * model_.terms()[term].total_degree(), 2);
    }
    series.needs_long_products |= std::sqrt(drift) > 0x1p15 / 6;
    series.coefficients.merge(coefficients(*best_));
    return true;
  }

 private:
  /// Lawson's iteration. Each round solves for a correction, so the errors of floats do not add up.
  void reweigh(Stage& stage, int rounds) {
    Model::Errors errors = model_.errors(stage.subset, stage.values);
    for (int round = 0; round < rounds; ++round) {
      stage.normal = model_.normal(stage.subset, stage.weights);
      stage.values -=
          stage.normal.llt().solve(model_.gradient(stage.subset, errors, stage.weights));
      errors = model_.errors(stage.subset, stage.values);
      stage.worst = errors.worst();
      stage.mean_square = (stage.weights * errors.squares).sum();
      charge(stage.subset, 16 + static_cast<double>(stage.subset.size()) / 8);
      if (!(stage.worst < 16)) continue;  // Still the error of the arithmetic, if anything helps.
      // The floor lets a row come back once terms are dropped.
      stage.weights *= errors.squares.sqrt() + 1e-6F;
      stage.weights = stage.weights.max(0.02F * stage.weights.mean());
      stage.weights /= stage.weights.sum();
    }
  }

  /// Drops the terms that the others best make up for, until the mean square has grown by `growth`.
  bool drop_terms(Stage& stage, double growth) const {
    const Index size = stage.values.size();
    Eigen::MatrixXd inverse = stage.normal.llt().solve(Eigen::MatrixXd::Identity(size, size));
    const auto term = [&](Index i) -> const Term& { return model_.terms()[stage.subset[i]]; };
    std::map<Term, int> children;
    for (Index i = 0; i < size; ++i) ++children[term(i).parent()];
    Subset kept(size);
    std::iota(kept.begin(), kept.end(), 0);
    const auto loss = [&](Index i) {
      return children[term(i)] > 0 ? HUGE_VAL : stage.values[i] * stage.values[i] / inverse(i, i);
    };
    for (;;) {
      const Index least = *std::ranges::min_element(kept, {}, loss);
      growth -= loss(least);
      if (!std::isfinite(growth) || (growth < 0 && std::ssize(kept) < size)) break;
      const Eigen::VectorXd column = inverse.col(least);
      stage.values -= column * (stage.values[least] / column[least]);
      inverse.noalias() -= column * (column / column[least]).transpose();
      --children[term(least).parent()];
      std::erase(kept, least);
    }
    stage.values = stage.values(kept).eval();
    for (Index& position : kept) position = stage.subset[position];
    stage.subset = kept;
    return std::ssize(kept) < size;
  }

  /// Ever sparser fits, of which the last few leave ever less of the tolerance for rounding.
  std::vector<Stage> thin_out() {
    constexpr std::size_t kKept = 6;
    const Index size = std::ssize(model_.terms());
    Stage stage{Subset(size), Eigen::VectorXd::Zero(size),
                Eigen::ArrayXf::Constant(model_.rows(), 1 / static_cast<float>(model_.rows()))};
    std::iota(stage.subset.begin(), stage.subset.end(), 0);
    reweigh(stage, 3);
    std::vector<Stage> stages;
    for (;;) {
      for (int tries = stages.empty() ? 8 : 2;
           tries > 0 && stage.worst > 0.9 * kAim && stage.mean_square < 0.8; --tries)
        reweigh(stage, 2);
      if (!(stage.worst < kAim)) break;
      if (stages.size() == kKept) stages.erase(stages.begin());
      stages.push_back(stage);
      if (!drop_terms(stage, 0.025)) break;
      reweigh(stage, 3);
    }
    return stages;
  }

  /// Babai's nearest plane: the terms still free make up for each rounding.
  [[nodiscard]] Rounded round(const Stage& stage, const Eigen::MatrixXd& upper, double step) const {
    const Index size = stage.values.size();
    Rounded result{stage.subset, Eigen::VectorXd(size), Eigen::VectorXd(size)};
    Eigen::VectorXd moved = Eigen::VectorXd::Zero(size);
    for (Index i = size; i-- > 0;) {
      const double unit = model_.unit(stage.subset[i]);
      result.steps[i] = std::exp2(std::round(std::log2(step * unit))) / unit;
      const double ideal = stage.values[i] - upper.row(i).dot(moved) / upper(i, i);
      result.counts[i] = std::round(ideal / result.steps[i]);
      moved[i] = result.counts[i] * result.steps[i] - stage.values[i];
    }
    return result;
  }

  /// Moves single coefficients by a step while a high power of the errors falls.
  bool polish(Rounded& rounded) {
    Model::Errors errors =
        model_.errors(rounded.subset, rounded.counts.cwiseProduct(rounded.steps));
    if (!(errors.worst() < 1.8)) return false;
    const auto penalty = [](const auto& squares) {
      return squares.max(0.05F).square().square().square().square().sum();
    };
    float least = penalty(errors.squares);
    for (int sweep = 0; sweep < 8 && errors.worst() > kAim; ++sweep) {
      const float before = least;
      for (Index i = 0; i < rounded.counts.size(); ++i) {
        for (const double way : {-1.0, 1.0}) {
          const auto change = static_cast<float>(way * rounded.steps[i]);
          const float after = penalty(model_.squares_after(errors, rounded.subset[i], change));
          if (after >= least) continue;
          least = after;
          model_.apply(errors, rounded.subset[i], change);
          rounded.counts[i] += way;
          break;
        }
      }
      charge(rounded.subset, 8);
      if (least > 0.95F * before) break;
    }
    return errors.worst() <= kAim;
  }

  /// Coarsens the step for as long as the tolerance holds.
  void try_steps(const Stage& stage) {
    const Eigen::MatrixXd upper = stage.normal.llt().matrixU();
    const double finest = (kAim - stage.worst) / (2 * std::sqrt(stage.values.size()));
    int failures = 0;
    Eigen::VectorXd tried = Eigen::VectorXd::Zero(stage.values.size());
    for (int level = 0; level < 24 && failures < 2; ++level) {
      Rounded rounded = round(stage, upper, finest * std::exp2(level / 3.0));
      if (rounded.steps == tried) continue;
      tried = rounded.steps;
      if (!(rounded.counts.cwiseAbs().maxCoeff() < 0x1p40) || bits(rounded) >= best_bits_) continue;
      if (!polish(rounded)) {
        ++failures;
      } else if (const double size = bits(rounded); size < best_bits_) {
        best_bits_ = size;
        best_ = std::move(rounded);
      }
    }
  }

  [[nodiscard]] Coefficients coefficients(const Rounded& rounded) const {
    Coefficients all;
    for (Index i = 0; i < rounded.counts.size(); ++i)
      all[model_.terms()[rounded.subset[i]]] = std::llround(rounded.counts[i]);
    return reachable(all);
  }

  [[nodiscard]] double bits(const Rounded& rounded) const {
    double sum = 0;
    int widest = 0;
    const Coefficients stored = coefficients(rounded);
    for (const auto& [term, value] : stored) {
      sum += kHeaderBits + width_of(value);
      if (term.total_degree() > 0) widest = std::max(widest, width_of(value));
    }
    if (widest > kMostWidth) return HUGE_VAL;
    return sum + static_cast<double>(stored.size()) * (width_of(widest) - 4);
  }

  void charge(const Subset& subset, double per_entry) {
    work_ += per_entry * static_cast<double>(std::ssize(subset) * model_.rows());
  }

  const Model& model_;
  std::optional<Rounded> best_;
  double best_bits_ = HUGE_VAL;
  double work_ = 0;
};

/// The largest lines and what leads to them, with the inputs as digits in the order of `axes`.
Coefficients largest_terms(const Spectrum& spectrum, std::size_t count,
                           const std::vector<std::size_t>& axes) {
  Coefficients terms;
  for (std::size_t output = 0; output < spectrum.rows.slopes.size(); ++output) terms[{output}] = 1;
  for (const Spectrum::Line& line : std::span(spectrum.lines).first(count)) {
    Term term{line.term.output};
    for (std::size_t digit = 0; digit < axes.size(); ++digit)
      term.degrees[digit] = line.term.degrees[axes[digit]];
    terms[term] = 1;
  }
  return reachable(terms);
}

/// The order of the inputs that stores the fewest zeros, as far as exchanges of two find it.
std::vector<std::size_t> best_order(const Spectrum& spectrum, std::size_t count) {
  std::vector<std::size_t> best(spectrum.rows.places.size());
  std::iota(best.begin(), best.end(), 0);
  for (std::size_t a = 0; a < best.size(); ++a) {
    for (std::size_t b = 0; b < best.size(); ++b) {
      std::vector<std::size_t> other = best;
      std::swap(other[a], other[b]);
      if (largest_terms(spectrum, count, other).size() <
          largest_terms(spectrum, count, best).size())
        best = other;
    }
  }
  return best;
}

/// The rows with the largest errors in the outputs of `candidates`, if any exceeds the tolerance.
Sample missed_rows(const Problem& problem, const Rows& rows, std::vector<Term> candidates,
                   const Series& series, double tolerance) {
  constexpr std::size_t kMostRows = 512;
  std::erase_if(candidates, [&](const Term& term) { return !series.coefficients.contains(term); });
  const Model model(problem, rows, candidates, series.axes, tolerance);
  Subset all(candidates.size());
  std::iota(all.begin(), all.end(), 0);
  Eigen::VectorXd values(all.size());
  for (const Index i : all) {
    const Term& term = candidates[i];
    values[i] =
        std::ldexp(series.coefficients.at(term), series.exponents[term.output]) / model.unit(i);
  }
  const Model::Errors errors = model.errors(all, values);
  if (errors.worst() <= 1) return {};
  std::vector<std::size_t> worst(rows.sample.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::ranges::stable_sort(worst, std::greater{}, [&](std::size_t row) {
    return errors.squares[static_cast<Index>(row)];
  });
  worst.resize(std::min(worst.size(), kMostRows));
  return {pick_rows(rows.sample.codes, worst), pick_rows(rows.sample.wanted, worst),
          pick_rows(rows.sample.allowance, worst)};
}

}  // namespace

bool is_promising(const Spectrum& spectrum, double tolerance) {
  return spectrum.beyond < tolerance / 2 && spectrum.count_above(kNotable * tolerance) < kMostTerms;
}

std::optional<Series> fit_series(const Problem& problem, const Spectrum& spectrum,
                                 double tolerance) {
  if (!is_promising(spectrum, tolerance)) return std::nullopt;
  Series series{best_order(spectrum, spectrum.count_above(kNotable * tolerance))};
  series.exponents.resize(spectrum.rows.slopes.size());
  const std::size_t count = std::min(kMostTerms, spectrum.count_above(kNegligible * tolerance));
  std::map<std::size_t, std::vector<Term>> groups;
  for (const auto& [term, unused] : largest_terms(spectrum, count, series.axes))
    groups[spectrum.rows.is_inverse ? 0 : term.output].push_back(term);
  for (const auto& [output, terms] : groups) {
    Rows rows = spectrum.rows;
    for (int refits = 0;; ++refits) {
      const Model model(problem, rows, terms, series.axes, tolerance);
      if (!Fitter(model).fit_into(series)) return std::nullopt;
      if (!spectrum.dense_rows || refits == kMostRefits) break;
      const Sample missed = missed_rows(problem, *spectrum.dense_rows, terms, series, tolerance);
      if (missed.size() == 0) break;
      rows.sample.append(missed);
      rows = Rows(problem, rows.sample);
    }
  }
  return series;
}

}  // namespace bitbudget::chebyshev
