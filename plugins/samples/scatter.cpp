#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <random>

#include "nearest.hpp"
#include "sampled.hpp"

namespace bitbudget::samples {
namespace {

constexpr std::size_t neighbours_per_input = 8;
constexpr double share_left_out = 0.15;

std::vector<double> scales_of(const Rows& rows) {
  std::vector<double> scales;
  for (const Input& input : rows.ports.inputs) {
    const double width = span_of(input).width();
    scales.push_back(width > 0 ? 1 / width : 1);
  }
  return scales;
}

Columns scaled(Columns inputs, std::span<const double> scales) {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (double& value : inputs[input]) value *= scales[input];
  }
  return inputs;
}

/// Moving least squares (Lancaster and Salkauskas 1981): a plane through the nearest rows, whose
/// weights are infinite at a row and fall to 0 at the farthest.
class Scatter final : public Sampled {
 public:
  explicit Scatter(Rows rows)
      : Sampled(std::move(rows)),
        scales_(scales_of(data())),
        nearest_(scaled(data().inputs, scales_)) {}

  [[nodiscard]] bool is_scattered() const override { return true; }

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    Columns results(data().outputs.size(), std::vector<double>(row_count(inputs)));
    std::vector<double> place(inputs.size());
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      for (std::size_t input = 0; input < place.size(); ++input)
        place[input] = inputs[input][row] * scales_[input];
      const auto found = nearest_.find(place, neighbours_per_input * place.size());
      const Eigen::VectorXd shares = shares_of(found, place);
      for (std::size_t output = 0; output < results.size(); ++output) {
        const auto& y = data().outputs[output];
        const double base = y[found[0].second];
        double sum = 0;
        for (Eigen::Index i = 1; i < shares.size(); ++i) {
          const double value = y[found.begin()[i].second];
          sum += shares[i] * (unwrapped(data().ports.outputs[output], value, base) - base);
        }
        results[output][row] = base + sum;
      }
    }
    return results;
  }

  [[nodiscard]] Split split() const override {
    std::mt19937_64 random(data().goal.seed);
    std::vector<std::size_t> kept;
    std::vector<std::size_t> left_out;
    const std::size_t size = data().size();
    const auto wanted =
        static_cast<std::size_t>(std::ceil(share_left_out * static_cast<double>(size)));
    for (std::size_t row = 0; row < size; ++row)
      (random() % (size - row) < wanted - left_out.size() ? left_out : kept).push_back(row);
    Rows most = data();
    most.keep(kept);
    return {make_scatter(std::move(most)), inside_ranges(pick_rows(data().inputs, left_out))};
  }

 private:
  /// What each row that was found adds to the value at `place`. Empty on a row.
  [[nodiscard]] Eigen::VectorXd shares_of(const Nearest::Found& found,
                                          std::span<const double> place) const {
    if (found[0].first < 1e-28) return {};
    // A little beyond the farthest row, as all may be equally far.
    const double reach = std::sqrt(found.back().first) * (1 + 1e-6);
    Eigen::VectorXd weights(std::ssize(found));
    Eigen::MatrixXd offsets(std::ssize(place), std::ssize(found));
    for (Eigen::Index i = 0; i < weights.size(); ++i) {
      const auto [square, row] = found.begin()[i];
      weights[i] = std::pow(reach / std::sqrt(square) - 1, 2);
      for (Eigen::Index axis = 0; axis < offsets.rows(); ++axis)
        offsets(axis, i) = nearest_.points().begin()[axis][row] - place.begin()[axis];
    }
    weights /= weights.sum();
    const Eigen::VectorXd centre = offsets.lazyProduct(weights);
    offsets.colwise() -= centre;
    const Eigen::MatrixXd weighted = offsets * weights.asDiagonal();
    Eigen::MatrixXd spread = weighted.lazyProduct(offsets.transpose());
    // Rows along one line say nothing of the slope across it.
    spread.diagonal().array() += 1e-4 * spread.trace() + 1e-40;
    const Eigen::VectorXd tilt = spread.llt().solve(centre);
    return weights - weighted.transpose().lazyProduct(tilt);
  }

  std::vector<double> scales_;
  Nearest nearest_;
};

}  // namespace

std::unique_ptr<Target> make_scatter(Rows rows) {
  return std::make_unique<Scatter>(std::move(rows));
}

}  // namespace bitbudget::samples
