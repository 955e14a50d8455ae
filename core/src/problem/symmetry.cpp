#include "problem/symmetry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bitbudget {
namespace {

constexpr double kShareOfLimit = 1.0 / 32;
constexpr double kShareOfSpan = 1e-7;  // Where there is no limit.
constexpr double kNoMatch = std::numeric_limits<double>::infinity();

/// Looks for one mirror in a problem.
class MirrorSearch {
 public:
  MirrorSearch(const Specification& specification, const Problem& problem)
      : specification_(&specification), problem_(&problem) {}

  [[nodiscard]] std::optional<Fold> find(std::size_t axis) const {
    const Axis& line = problem_->axes()[axis];
    const auto last = static_cast<double>(line.last);
    std::optional<Fold> best;
    double least = 1;
    // The middle of the range, real zero, and the middle of a period.
    for (const double twice_centre : {last, std::round(-2 * line.origin / line.step), last + 1}) {
      // A fold far from the middle saves too little to pay for its code.
      if (line.last < 3 || std::abs(twice_centre - last) > 0.6 * last) continue;
      Fold fold{axis, static_cast<std::int64_t>(twice_centre)};
      const double mismatch = choose_parities(fold);
      if (mismatch >= least) continue;
      best = std::move(fold);
      least = mismatch - 1e-3;  // Rounding noise does not displace an earlier centre.
    }
    if (!best) return std::nullopt;
    const std::size_t axes = problem_->axes().size();
    const Pairs all = pairs(*best, kSymmetryRows / axes / axes);
    for (std::size_t port = 0; port < best->sums.size(); ++port) {
      if (mismatch(*best, port, all) >= 1) return std::nullopt;
    }
    return best;
  }

 private:
  struct Pairs {
    Sample rows;
    Sample twins;
  };

  [[nodiscard]] Pairs pairs(const Fold& fold, std::size_t count) const {
    const Sample& sample = problem_->sample(count);
    const CodeRange codes{0, problem_->axes()[fold.axis].last};
    std::vector<std::size_t> paired;
    for (std::size_t row = 0; row < sample.size(); ++row) {
      if (codes.contains(fold.mirrored(static_cast<std::int64_t>(sample.codes[fold.axis][row]))))
        paired.push_back(row);
    }
    Columns own = pick_rows(sample.codes, paired);
    Columns twins = own;
    for (double& code : twins[fold.axis]) code = static_cast<double>(fold.twice_centre) - code;
    return {problem_->at(std::move(own)), problem_->at(std::move(twins))};
  }

  /// The largest difference between the two sides; 1 is as much as a fold may have.
  [[nodiscard]] double mismatch(const Fold& fold, std::size_t port, const Pairs& pairs) const {
    const Interval ends = specification_->saturation(port);
    const auto gap = [&](double value, double twin) {
      const double expected = fold.mirrored(port, twin);
      const bool saturates =
          (value == ends.low && expected < value) || (value == ends.high && expected > value);
      return saturates ? 0 : std::abs(value - expected);
    };
    const std::optional<double> limit = specification_->limit();
    const double span = problem_->channels()[port].span.width();
    double worst = pairs.rows.size() > 0 ? 0 : kNoMatch;
    for (std::size_t row = 0; row < pairs.rows.size(); ++row) {
      const double value = pairs.rows.wanted[port][row];
      const double twin = pairs.twins.wanted[port][row];
      const double allowance = pairs.rows.allowance[port][row];
      // One half must stand for both in what it allows, too.
      if (std::abs(pairs.twins.allowance[port][row] / allowance - 1) > kShareOfLimit)
        return kNoMatch;
      const double tolerance =
          limit ? kShareOfLimit * *limit * allowance : kShareOfSpan * span + 1e-300;
      worst = std::max(worst, std::min(gap(value, twin), gap(twin, value)) / tolerance);
    }
    return worst;
  }

  /// Fills in the fold's sums from a few rows, and returns its mismatch on those.
  double choose_parities(Fold& fold) const {
    const Pairs few = pairs(fold, 256);
    if (few.rows.size() == 0) return kNoMatch;
    double worst = 0;
    for (std::size_t port = 0; port < problem_->channels().size(); ++port) {
      const Channel& channel = problem_->channels()[port];
      fold.sums.emplace_back();
      double found = channel.monotonic == 0 ? mismatch(fold, port, few) : kNoMatch;
      for (const double sum : {0.0, likely_sum(port, few)}) {
        if (found < 1) break;
        fold.sums.back() = sum;
        found = mismatch(fold, port, few);
      }
      worst = std::max(worst, found);
    }
    return worst;
  }

  /// From the pair whose values are nearest to each other, as those are the last to saturate.
  [[nodiscard]] double likely_sum(std::size_t port, const Pairs& pairs) const {
    const std::vector<double>& values = pairs.rows.wanted[port];
    const std::vector<double>& twins = pairs.twins.wanted[port];
    std::size_t nearest = 0;
    for (std::size_t row = 1; row < values.size(); ++row) {
      if (std::abs(values[row] - twins[row]) < std::abs(values[nearest] - twins[nearest]))
        nearest = row;
    }
    const double sum = values[nearest] + twins[nearest];
    return problem_->channels()[port].port.type.is_integer() ? std::round(sum) : sum;
  }

  const Specification* specification_;
  const Problem* problem_;
};

}  // namespace

std::vector<std::unique_ptr<FoldedFrame>> fold_symmetries(const FunctionFrame& plain) {
  std::vector<std::unique_ptr<FoldedFrame>> frames;
  // An inverse's approximators solve the target itself, which knows nothing of folded codes.
  if (plain.specification().is_inverse()) return frames;
  std::vector<Fold> folds;
  const Problem* whole = &plain;
  for (std::size_t axis = 0; axis < plain.axes().size(); ++axis) {
    for (int depth = 0; depth < 2; ++depth) {
      std::optional<Fold> fold = MirrorSearch(plain.specification(), *whole).find(axis);
      if (!fold) break;
      folds.push_back(std::move(*fold));
      whole = frames.emplace_back(std::make_unique<FoldedFrame>(plain, *whole, folds)).get();
    }
  }
  return frames;
}

}  // namespace bitbudget
