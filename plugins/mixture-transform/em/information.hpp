#pragma once

// Entropy and information, all in bits.

#include "mixture.hpp"

namespace bitbudget::em {

/// Of the distribution that is proportional to `masses`, which may be counts.
[[nodiscard]] double entropy(std::span<const double> masses);

/// Between the row and the column of a row-major table of masses, such as a confusion matrix.
[[nodiscard]] double mutual_information(std::span<const double> joint, std::size_t columns);

/// I(X; Z) = H(Z) - H(Z|X) from the posteriors p(z|x) of equally likely rows, rows x outcomes.
[[nodiscard]] double posterior_information(std::span<const float> posteriors, std::size_t outcomes);

/// I(X; M) of (15), with the rows as the sample of X. It holds no table of rows x components.
[[nodiscard]] double descriptive_information(const Mixture& mixture, const Rows& rows);

/// H(class) less the cross-entropy of the labels under `posteriors`, rows x classes: a lower bound
/// on what a model's outputs say about the true class. A probability counts as at least 2^-24.
[[nodiscard]] double class_information(std::span<const float> posteriors,
                                       std::span<const Label> labels);

/// The partition (12): each row's cell, numbered from 0 in order of appearance. Rows share a cell
/// if their values round to the same multiples of `resolution`; with 0, if they are equal.
[[nodiscard]] std::vector<std::size_t> partition(const Rows& outputs, double resolution = 0);

/// H(Y) of (16), from each row's cell and mass. Without masses, the rows are equally likely.
[[nodiscard]] double partition_entropy(std::span<const std::size_t> cells,
                                       std::span<const double> masses = {});

/// I(Y; class), from each row's cell and label. With the decisions as cells it is what they say
/// about the class. Cells of few rows overstate it.
[[nodiscard]] double partition_information(std::span<const std::size_t> cells,
                                           std::span<const Label> labels);

}  // namespace bitbudget::em
