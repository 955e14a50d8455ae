#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bitbudget/matrix_product.hpp>
#include <cmath>

#include "spectrum.hpp"

namespace bitbudget::chebyshev {

using Eigen::Index;
/// Positions in Model::terms, rising.
using Subset = std::vector<Index>;

/// Candidate terms for the outputs that share one error, which is 1 at the tolerance. Each output
/// has a unit that typically causes that error, so that floats hold everything.
class Model {
 public:
  struct Errors {
    Eigen::ArrayXf squares;  ///< Per row.
    Eigen::ArrayXXf pulls;   ///< Half their derivatives, by row and output.
    [[nodiscard]] double worst() const {
      return std::sqrt(squares.maxCoeff<Eigen::PropagateNaN>());
    }
  };

  /// `terms` are sorted, and `axes` has the input of each digit.
  Model(const Problem& problem, const Rows& rows, std::vector<Term> terms,
        const std::vector<std::size_t>& axes, double tolerance)
      : terms_(std::move(terms)),
        first_(terms_.front().output),
        outputs_(static_cast<Index>(terms_.back().output - first_ + 1)),
        rows_(static_cast<Index>(rows.sample.size())) {
    set_metric(problem, rows, tolerance);
    basis_.setOnes(rows_, std::ssize(terms_));
    for (std::size_t digit = 0; digit < axes.size(); ++digit) {
      const auto place = view(rows.places[axes[digit]]);
      std::vector<Eigen::ArrayXd> polynomials{Eigen::ArrayXd::Ones(rows_), place};
      for (Index i = 0; i < basis_.cols(); ++i) {
        const int degree = terms_[i].degrees[digit];
        for (std::size_t k = polynomials.size(); std::cmp_less_equal(k, degree); ++k)
          polynomials.push_back((2 * place * polynomials[k - 1] - polynomials[k - 2]).eval());
        basis_.col(i) *= polynomials[degree].cast<float>();
      }
    }
  }

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] double unit(Index term) const { return units_[output(term)]; }

  [[nodiscard]] Errors errors(const Subset& subset, const Eigen::VectorXd& values) const {
    Eigen::ArrayXXd sums = -wanted_;
    for (Index i = 0; i < values.size(); ++i)
      sums.col(output(subset[i])) += values[i] * basis_.col(subset[i]).cast<double>();
    const Eigen::ArrayXXf gaps = sums.cast<float>();
    Errors result{Eigen::ArrayXf::Zero(rows_), Eigen::ArrayXXf::Zero(rows_, outputs_)};
    for (Index a = 0; a < outputs_; ++a) {
      for (Index b = 0; b < outputs_; ++b) result.pulls.col(a) += metric(a, b) * gaps.col(b);
      result.squares += result.pulls.col(a) * gaps.col(a);
    }
    result.squares = result.squares.abs();
    return result;
  }

  /// The squared errors if one coefficient were to change.
  [[nodiscard]] auto squares_after(const Errors& errors, Index term, float change) const {
    const Index own = output(term);
    const auto move = change * basis_.col(term);
    return errors.squares + move * (2 * errors.pulls.col(own) + move * metric(own, own));
  }

  void apply(Errors& errors, Index term, float change) const {
    errors.squares = squares_after(errors, term, change).abs();
    for (Index other = 0; other < outputs_; ++other)
      errors.pulls.col(other) += change * basis_.col(term) * metric(other, output(term));
  }

  /// Half the derivatives of the weighted sum of squares.
  [[nodiscard]] Eigen::VectorXd gradient(const Subset& subset, const Errors& errors,
                                         const Eigen::ArrayXf& weights) const {
    Eigen::VectorXd result(subset.size());
    for (Index i = 0; i < result.size(); ++i)
      result[i] = (weights * errors.pulls.col(output(subset[i])) * basis_.col(subset[i])).sum();
    return result;
  }

  /// Half its second derivatives, with a ridge that outweighs the rounding of floats.
  [[nodiscard]] Eigen::MatrixXd normal(const Subset& subset, const Eigen::ArrayXf& weights) const {
    constexpr Index kBatch = 256;  // Rows that stay in the cache.
    const Index size = std::ssize(subset);
    const Index padded = (size + 15) / 16 * 16;
    Eigen::ArrayXXf sum = Eigen::ArrayXXf::Zero(padded, size);
    for (Index start = 0; start < rows_; start += kBatch) {
      const Index count = std::min(kBatch, rows_ - start);
      Eigen::ArrayXXf plain = Eigen::ArrayXXf::Zero(padded, count);
      for (Index i = 0; i < size; ++i)
        plain.row(i) = basis_.col(subset[i]).segment(start, count).transpose();
      Eigen::ArrayXXf weighted(count, size);
      for (Index begin = 0, end = 0; begin < size; begin = end) {
        const Index own = output(subset[begin]);
        while (end < size && output(subset[end]) == own) ++end;
        for (Index i = begin; i < size; ++i) {
          weighted.col(i) = (weights * metric(own, output(subset[i])) * basis_.col(subset[i]))
                                .segment(start, count);
        }
        add_block(weighted, plain, begin, end, sum);
      }
    }
    Eigen::MatrixXd result = sum.topRows(size).cast<double>().matrix();
    result.triangularView<Eigen::StrictlyLower>() = result.transpose().eval();
    result.diagonal() *= 1 + 4e-6;
    return result;
  }

 private:
  static Eigen::Map<const Eigen::ArrayXd> view(const std::vector<double>& column) {
    return {column.data(), std::ssize(column)};
  }

  /// Adds the products of the terms from `begin` to `end` with all from `begin` on.
  static void add_block(const Eigen::ArrayXXf& weighted, const Eigen::ArrayXXf& plain, Index begin,
                        Index end, Eigen::ArrayXXf& sum) {
    const auto from = [](auto& array, Index offset) {
      return std::span(array.data(), array.size()).subspan(offset);
    };
    const std::size_t later = weighted.cols() - begin;
    const std::size_t own = end - begin;
    const std::size_t count = weighted.rows();
    const std::size_t stride = plain.rows();
    multiply_add({from(weighted, begin * weighted.rows()), later, count},
                 {from(plain, begin), count, own, stride},
                 {from(sum, begin * sum.rows() + begin), later, own, stride});
  }

  [[nodiscard]] Index output(Index term) const {
    return static_cast<Index>(terms_[term].output - first_);
  }
  [[nodiscard]] const Eigen::ArrayXf& metric(Index a, Index b) const {
    return metric_[a * outputs_ + b];
  }

  void set_metric(const Problem& problem, const Rows& rows, double tolerance) {
    const auto product = [&](Index a, Index b) {
      Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(rows_);
      for (std::size_t way = 0; way < rows.slopes[first_].size(); ++way)
        sum += view(rows.slopes[first_ + a][way]) * view(rows.slopes[first_ + b][way]);
      return sum;
    };
    // An integer port's own rounding takes its share first.
    Eigen::ArrayXd rounding = Eigen::ArrayXd::Zero(rows_);
    for (Index a = 0; a < outputs_; ++a) {
      if (problem.channels()[first_ + a].port.type.is_integer()) rounding += product(a, a) / 4;
    }
    const Eigen::ArrayXd room = (tolerance - rounding.sqrt()).max(tolerance / 16).square();
    wanted_.resize(rows_, outputs_);
    for (Index a = 0; a < outputs_; ++a) {
      units_.push_back(1 / std::sqrt((product(a, a) / room).mean()));
      wanted_.col(a) = view(rows.sample.wanted[first_ + a]) / units_.back();
    }
    for (Index a = 0; a < outputs_; ++a) {
      for (Index b = 0; b < outputs_; ++b)
        metric_.emplace_back((product(a, b) / room * units_[a] * units_[b]).cast<float>());
    }
  }

  std::vector<Term> terms_;
  std::size_t first_;
  Index outputs_;
  Index rows_;
  std::vector<double> units_;
  Eigen::ArrayXXd wanted_;
  std::vector<Eigen::ArrayXf> metric_;
  Eigen::ArrayXXf basis_;
};

}  // namespace bitbudget::chebyshev
