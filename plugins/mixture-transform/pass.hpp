#pragma once

#include "network.hpp"

namespace bitbudget::mixture {

/// A batch of rows on its way through a network, and the gradient on its way back. In every family
/// a score is linear in some statistics of z, so all scores are one matrix product.
class Pass {
 public:
  static constexpr std::size_t kRows = 128;
  /// A vote of zero counts as this, so that no class is impossible.
  static constexpr float kLeastVote = 0.01F;

  explicit Pass(const Shape& shape);

  /// Of one batch, forward and back, as in Decision::work.
  [[nodiscard]] double work() const;

  /// Where u goes.
  [[nodiscard]] std::span<float> input(std::size_t row);
  void forward(const Network& network);
  [[nodiscard]] std::span<const float> z(std::size_t row) const;
  /// log f(m|x) plus a constant of the row. Padded to whole vectors with very low scores.
  [[nodiscard]] std::span<const float> scores(std::size_t row) const;

  /// Takes the loss's slopes by some of one row's scores. Those of the others count as 0.
  void add_slopes(std::size_t row, std::span<const std::uint32_t> components,
                  std::span<const float> slopes);
  /// Adds the gradient that follows from the slopes to the network's, and forgets them.
  void backward(Network& network);

 private:
  void project(const Network& network);
  void tabulate(const Network& network);
  void back_to_components(Network& network);
  void back_to_projection(Network& network);

  Shape shape_;
  std::size_t width_;   ///< Of the statistics: z, then z^2 for the diagonal family, then 1.
  std::size_t stride_;  ///< The width in whole vectors.
  std::size_t padded_components_;
  std::vector<float> inputs_, statistics_, statistic_slopes_, scores_;
  std::vector<float> factors_, factors_transposed_, factor_slopes_;
  std::vector<float> projection_, projection_slopes_, precisions_;
  float sharpness_slope_ = 0;
};

/// Calls `visit` with the scores of each row from `first` to before `last`.
void for_each_row(const Network& network, const Encoding& encoding, const CodedRows& rows,
                  Between<std::size_t> range,
                  const std::function<void(std::size_t row, std::span<float> scores)>& visit);

/// p(class|x) of (9), from f(m|x).
void class_posteriors(const Network& network, std::span<const float> posteriors,
                      std::span<float> classes);

}  // namespace bitbudget::mixture
