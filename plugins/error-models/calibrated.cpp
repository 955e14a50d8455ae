#include "calibrated.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace bitbudget {
namespace {

/// One source of error: exp(level + slope * stretch(point) + known(point)). Both functions are 0 at
/// the anchor, the measurement that weighs most.
struct Term {
  std::vector<std::size_t> counts;  // Their mean logarithm is the stretch.
  int width = -1;                   // The parameter that halves it with each bit.
  Interval slopes;
  double usual_slope = 0;
  double usual_level = 0;  // Against the anchor's error.
};

class Model {
 public:
  Model(const std::vector<Parameter>& parameters, Measurement anchor) : anchor_(std::move(anchor)) {
    std::vector<std::size_t> counts;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].role == Parameter::Role::count && anchor_.point[i] > 0) counts.push_back(i);
    }
    for (const std::size_t count : counts) {
      terms_.push_back(
          {{count}, -1, {-12, -0.25}, -2, -std::log(static_cast<double>(counts.size()))});
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].role != Parameter::Role::width) continue;
      terms_.push_back({counts, static_cast<int>(i), {-2, 2}, 0, -5});
    }
    terms_.push_back({{}, -1, {0, 0}, 0, -5});
    usual_.resize(2 * static_cast<Eigen::Index>(terms_.size()));
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      usual_.segment<2>(2 * static_cast<Eigen::Index>(t)) << terms_[t].usual_level,
          terms_[t].usual_slope;
    }
    values_ = usual_;
  }

  double operator()(const Point& point) const {
    return anchor_.error * relative(point, values_, nullptr);
  }

  /// Levenberg and Marquardt's method.
  void fit(std::span<const Measurement> measurements) {
    double damping = 0.1;
    Eigen::MatrixXd normal;
    Eigen::VectorXd gradient;
    double loss = linearize(measurements, values_, normal, gradient);
    for (int round = 0; round < 60 && damping < 1e4; ++round) {
      Eigen::MatrixXd damped = normal;
      damped.diagonal().array() += damping;
      Eigen::VectorXd next = values_ - damped.llt().solve(gradient).cwiseMin(3).cwiseMax(-3);
      for (std::size_t t = 0; t < terms_.size(); ++t) {
        double& slope = next[2 * static_cast<Eigen::Index>(t) + 1];
        slope = std::clamp(slope, terms_[t].slopes.low, terms_[t].slopes.high);
      }
      Eigen::MatrixXd next_normal;
      Eigen::VectorXd next_gradient;
      const double next_loss = linearize(measurements, next, next_normal, next_gradient);
      if (!(next_loss < loss)) {
        damping *= 8;
        continue;
      }
      const bool settled = damping < 1e-3 && loss - next_loss < 1e-4 * loss;
      std::tie(values_, loss, normal, gradient) =
          std::tie(next, next_loss, next_normal, next_gradient);
      damping /= 4;
      if (settled) break;
    }
  }

 private:
  /// The error against the anchor's, and on request its derivatives by the values.
  double relative(const Point& point, const Eigen::VectorXd& values, double* derivatives) const {
    double sum = 0;
    const double* value = values.data();
    for (const Term& term : terms_) {
      double ratio = 1;
      for (const std::size_t count : term.counts) ratio *= point[count] / anchor_.point[count];
      const double stretch =
          term.counts.empty() ? 0 : std::log(ratio) / static_cast<double>(term.counts.size());
      const double bits = term.width < 0 ? 0 : point[term.width] - anchor_.point[term.width];
      const double share = std::exp(value[0] + value[1] * stretch - std::numbers::ln2 * bits);
      sum += share;
      value += 2;
      if (derivatives == nullptr) continue;
      *derivatives++ = share;
      *derivatives++ = share * stretch;
    }
    return sum;
  }

  double linearize(std::span<const Measurement> measurements, const Eigen::VectorXd& values,
                   Eigen::MatrixXd& normal, Eigen::VectorXd& gradient) const {
    // A slight pull toward the usual settles whatever the measurements leave open.
    Eigen::VectorXd pull(values.size());
    for (Eigen::Index i = 0; i < pull.size(); ++i) pull[i] = i % 2 == 0 ? 2e-5 : 2e-3;
    normal = pull.asDiagonal();
    gradient = pull.cwiseProduct(values - usual_);
    double loss = gradient.dot(values - usual_) / 2;
    Eigen::VectorXd row(values.size());
    for (const Measurement& measurement : measurements) {
      const double predicted = relative(measurement.point, values, row.data());
      const double miss = std::log(predicted * anchor_.error / measurement.error);
      // Huber's loss, in its smooth form: real errors have cliffs that no power law follows.
      constexpr double kKnee = 0.25;
      const double softening = std::sqrt(1 + miss * miss / (kKnee * kKnee));
      loss += measurement.weight * kKnee * kKnee * (softening - 1);
      row /= predicted;
      const double weight = measurement.weight / softening;
      gradient += weight * miss * row;
      normal.noalias() += (weight * row).lazyProduct(row.transpose());
    }
    return loss;
  }

  Measurement anchor_;
  std::vector<Term> terms_;
  Eigen::VectorXd usual_;  // Level and slope of each term in turn, as values_.
  Eigen::VectorXd values_;
};

}  // namespace

Predictor Calibrated::predictor(const Approximator& approximator,
                                std::span<const Measurement> measurements) const {
  if (measurements.empty()) return {};
  Model model(approximator.parameters(), std::ranges::max(measurements, {}, &Measurement::weight));
  model.fit(measurements);
  return model;
}

}  // namespace bitbudget
