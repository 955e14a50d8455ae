#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "pass.hpp"

namespace bitbudget::mixture {
namespace {

// Learning rates, as shares of a group's range.
constexpr float kMeanRate = 0.015F;
constexpr float kProjectionRate = 0.005F;
constexpr float kScaleRate = 0.01F;
// Moments of a run, from 0 to 1.
constexpr float kRoundProjectionFrom = 0.2F;
constexpr float kRoundAllFrom = 0.4F;
constexpr float kProjectionRestsFrom = 0.6F;
constexpr float kRelocateUntil = 0.5F;

constexpr float kRelocatedShare = 0.03F;
constexpr float kRelocations = 20;
/// EM is overconfident, so the sharpness starts lower by this much, as a logarithm.
constexpr float kSoftening = 1.5F;
/// A component this many nats behind the best has no say in the gradient.
constexpr float kHorizon = 7;

/// Lists the components near the best of all, or near the best with this owner. Returns how far the
/// latter is behind. `scores` is a whole number of vectors long.
[[gnu::target_clones("avx2", "default")]] float find_contenders(std::span<const float> scores,
                                                                const std::int32_t* owners,
                                                                std::int32_t owner,
                                                                std::vector<std::uint32_t>& found) {
  using Floats [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
  using Integers [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = std::int32_t;
  constexpr std::size_t kLanes = 8;
  const auto* score = reinterpret_cast<const Floats*>(scores.data());
  const auto* owned_by = reinterpret_cast<const Integers*>(owners);
  const std::size_t vectors = scores.size() / kLanes;
  const Floats lowest = Floats{} - 1e30F;
  Floats best = lowest;
  Floats best_own = lowest;
  for (std::size_t i = 0; i < vectors; ++i) {
    const Floats own = owned_by[i] == owner ? score[i] : lowest;
    best = best > score[i] ? best : score[i];
    best_own = best_own > own ? best_own : own;
  }
  float top = best[0];
  float top_own = best_own[0];
  for (std::size_t lane = 1; lane < kLanes; ++lane) {
    top = std::max(top, best[lane]);
    top_own = std::max(top_own, best_own[lane]);
  }
  const Floats bar = Floats{} + (top - kHorizon);
  const Floats bar_own = Floats{} + (top_own - kHorizon);
  found.clear();
  for (std::size_t first = 0; first < vectors; first += 4) {
    Integers bits{};
    for (std::size_t i = first; i < std::min(first + 4, vectors); ++i) {
      const Integers near = score[i] >= (owned_by[i] == owner ? bar_own : bar);
      bits |= near & (Integers{1, 2, 4, 8, 16, 32, 64, 128} << (kLanes * (i - first)));
    }
    std::uint32_t mask = 0;
    for (std::size_t lane = 0; lane < kLanes; ++lane) mask |= bits[lane];
    for (; mask != 0; mask &= mask - 1) found.push_back(first * kLanes + std::countr_zero(mask));
  }
  return top - top_own;
}

/// The median distance in u from a row to the nearest one of another class, in a sample.
float usual_margin(const Network& network, const Lesson& lesson) {
  const std::size_t columns = network.shape.columns;
  const std::size_t count =
      std::min(lesson.count, std::clamp<std::size_t>((1 << 18) / columns, 128, 2048));
  std::vector<float> rows(count * columns);
  for (std::size_t i = 0; i < count; ++i) {
    network.read(lesson.encoding, lesson.rows.row(i),
                 std::span(rows).subspan(i * columns, columns));
  }
  std::vector<float> squares(std::min<std::size_t>(count, 64), 1e30F);
  for (std::size_t probe = 0; probe < squares.size(); ++probe) {
    for (std::size_t i = 0; i < count; ++i) {
      if (lesson.rows.labels[i] == lesson.rows.labels[probe]) continue;
      float square = 0;
      for (std::size_t j = 0; j < columns; ++j) {
        const float gap = rows[i * columns + j] - rows[probe * columns + j];
        square += gap * gap;
      }
      squares[probe] = std::min(squares[probe], square);
    }
  }
  std::ranges::sort(squares);
  return std::sqrt(squares[squares.size() / 2]);
}

/// Noise keeps a network from learning rows by heart, so it grows with the bits there are per row.
/// As a share of the margin, it does not blur classes into each other.
float noise_deviation(const Network& network, const Lesson& lesson) {
  constexpr float kShareAtOneBit = 0.06F;
  constexpr float kLargestShare = 0.12F;
  constexpr float kWidestMargin = 7;  // Beyond it, distance says more about the number of columns.
  if (!network.shape.gaussian()) return 0;
  float bits = 0;
  for (const Weights* group : {&network.projection, &network.means, &network.variances}) {
    bits += static_cast<float>(group->values().size() * group->levels().bits);
  }
  const float share = kShareAtOneBit * std::sqrt(bits / static_cast<float>(lesson.count));
  return std::min(share, kLargestShare) * std::min(usual_margin(network, lesson), kWidestMargin);
}

class Refinement {
 public:
  Refinement(Network& network, const Lesson& lesson)
      : network_(network),
        shape_(network.shape),
        lesson_(lesson),
        pass_(shape_),
        batches_(lesson.count, Pass::kRows, lesson.seed + 1),
        noise_(shape_.columns, noise_deviation(network, lesson), lesson.seed + 2),
        owners_(pass_.scores(0).size(), -1),
        worth_(shape_.components) {
    std::ranges::copy(network.owners, owners_.begin());
  }

  double run() {
    const double passes = lesson_.most_passes * static_cast<double>(lesson_.count) / Pass::kRows;
    const auto steps =
        static_cast<int>(std::max(std::min(lesson_.effort / pass_.work(), passes), 50.0));
    const int period = std::max(20, static_cast<int>(steps * kRelocateUntil / kRelocations));
    const bool relocates = shape_.owned && shape_.gaussian();
    network_.log_sharpness.restart(0, {{network_.log_sharpness.values()[0] - kSoftening}});
    for (int step = 1; step <= steps; ++step) {
      const double progress = static_cast<double>(step) / (steps + 1);
      if (step == 1 + static_cast<int>(kRoundProjectionFrom * steps)) {
        network_.projection.set_rounding(true);
      }
      if (step == 1 + static_cast<int>(kRoundAllFrom * steps)) network_.set_rounding(true);
      learn_from(batches_.next());
      descend(progress);
      if (relocates && step % period == 0 && progress < kRelocateUntil) {
        relocate(kRelocatedShare * (1 - progress / kRelocateUntil));
      }
    }
    return steps * pass_.work();
  }

 private:
  struct Miss {
    std::int32_t label;
    std::vector<float> z;
  };

  void learn_from(std::span<const std::uint32_t> batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      network_.read(lesson_.encoding, lesson_.rows.row(batch[i]), pass_.input(i));
      noise_.add_to(pass_.input(i));
    }
    pass_.forward(network_);
    vote_sums_.assign(shape_.owned ? 0 : shape_.components, 0);
    for (std::size_t m = 0; m < vote_sums_.size(); ++m) {
      const auto votes = network_.votes.values().subspan(m * shape_.classes, shape_.classes);
      vote_sums_[m] = std::accumulate(votes.begin(), votes.end(), Pass::kLeastVote * votes.size());
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const std::int32_t label = lesson_.rows.labels[batch[i]];
      if (shape_.owned) {
        judge_owned(i, label);
      } else {
        judge_shared(i, label);
      }
      for (std::size_t c = 0; c < shares_.size(); ++c) shares_[c] -= credits_[c];
      pass_.add_slopes(i, std::span(contenders_).first(shares_.size()), shares_);
    }
    pass_.backward(network_);
  }

  /// Leaves p and q of softmax_loss in `shares_` and `credits_`, or nothing if they are equal.
  void judge_owned(std::size_t row, std::int32_t label) {
    const std::span<const float> scores = pass_.scores(row);
    const float behind = find_contenders(scores, owners_.data(), label, contenders_);
    // However far behind the right class is, its components must not underflow.
    const float lift = std::max(0.0F, behind - 2 * kHorizon);
    shares_.resize(contenders_.size());
    credits_.resize(contenders_.size());
    bool contested = false;
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      const bool right = owners_[contenders_[c]] == label;
      shares_[c] = scores[contenders_[c]] + (right ? lift : 0);
      credits_[c] = right ? 1 : 0;
      contested |= !right;
    }
    if (!contested) return shares_.clear();
    softmax_loss(shares_, credits_);
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      // Without this component, the row's likelihood would fall by this share.
      worth_[contenders_[c]] += 1 - std::min(2.0F, (1.001F - credits_[c]) / (1.001F - shares_[c]));
    }
    if (behind > 0) {
      const std::span<const float> z = pass_.z(row);
      Miss& miss = misses_[missed_++ % misses_.size()];
      miss.label = label;
      miss.z.assign(z.begin(), z.end());
    }
  }

  void judge_shared(std::size_t row, std::int32_t label) {
    const std::span<const float> scores = pass_.scores(row);
    find_contenders(scores, owners_.data(), -1, contenders_);
    const auto vote = [&](std::size_t m) {
      return network_.votes.values()[m * shape_.classes + label] + Pass::kLeastVote;
    };
    shares_.clear();
    credits_.clear();
    for (const std::uint32_t m : contenders_) {
      shares_.push_back(scores[m] + std::log(vote_sums_[m]));
      credits_.push_back(vote(m) / vote_sums_[m]);
    }
    softmax_loss(shares_, credits_);
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      const std::size_t m = contenders_[c];
      const auto slopes = network_.votes.gradient().subspan(m * shape_.classes, shape_.classes);
      const float by_any = shares_[c] / vote_sums_[m];
      for (float& slope : slopes) slope += by_any;
      slopes[label] -= credits_[c] / vote(m);
    }
  }

  void descend(double progress) {
    const float rate = rate_schedule(progress);
    const auto range = [](const Weights& group) { return group.levels().width() + 1; };
    for (Weights* group :
         {&network_.means, &network_.variances, &network_.penalties, &network_.votes}) {
      group->step(rate * kMeanRate * range(*group));
    }
    // One flipped weight moves every row, so the projection settles while the rest can still
    // follow.
    const float fan_in = shape_.projected ? static_cast<float>(shape_.columns) : 1;
    network_.projection.step(rate_schedule(progress / kProjectionRestsFrom) * kProjectionRate *
                             range(network_.projection) * std::min(1.0F, 8 / std::sqrt(fan_in)));
    network_.offsets.step(rate * kMeanRate * range(network_.means) / 4);
    network_.log_gain.step(rate * kScaleRate / 4);
    network_.log_sharpness.step(rate * kScaleRate);
  }

  /// Moves the components that are worth least onto recently missed rows, and into their classes.
  void relocate(double share) {
    std::vector<std::size_t> order(shape_.components);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](std::size_t m) { return worth_[m]; });
    const float typical = worth_[order[order.size() / 2]];
    const auto wanted = static_cast<std::size_t>(std::ceil(share * order.size()));
    for (std::size_t i = 0; i < std::min({wanted, missed_, misses_.size()}); ++i) {
      const std::size_t m = order[i];
      if (2 * worth_[m] > typical || std::ranges::count(owners_, owners_[m]) == 1) continue;
      const Miss& miss = misses_[(missed_ - 1 - i) % misses_.size()];
      network_.means.restart(m * shape_.dimensions, miss.z);
      network_.owners[m] = owners_[m] = miss.label;
    }
    std::ranges::fill(worth_, 0.0F);
    missed_ = 0;
  }

  Network& network_;
  const Shape& shape_;
  const Lesson& lesson_;
  Pass pass_;
  Minibatches batches_;
  InputNoise noise_;
  std::vector<std::int32_t> owners_;  ///< Padded like the scores.
  std::vector<float> worth_;
  std::vector<Miss> misses_{256};
  std::size_t missed_ = 0;
  std::vector<std::uint32_t> contenders_;
  std::vector<float> shares_, credits_, vote_sums_;
};

}  // namespace

void refine(Network& network, const Lesson& lesson, double& work) {
  work += Refinement(network, lesson).run();
}

}  // namespace bitbudget::mixture
