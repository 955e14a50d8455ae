#include "tensor_fit.hpp"

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/spline_basis.hpp>
#include <cmath>
#include <numeric>

namespace bitbudget::piecewise {
namespace {

constexpr double kMostPassWork = 2e9;
constexpr double kUsualWork = 4e8;
constexpr double kSmoothing = 0.1;

std::size_t rows_for(const Lattice& lattice) {
  return std::max<std::size_t>(lattice.offsets.size() <= 4 ? 8192 : 4096, 16 * lattice.size);
}

/// Short cells may fall between the rows of an even sample.
Columns knots_and_middles(const Problem& problem, const Lattice& lattice) {
  Columns marks;
  for (std::size_t axis = 0; axis < lattice.knots.size(); ++axis) {
    std::vector<std::int64_t> edges = lattice.knots[axis].edges();
    edges.push_back(problem.axes()[axis].last);
    marks.emplace_back(1, 0.0);
    for (std::size_t i = 1; i < edges.size(); ++i) {
      marks.back().push_back(static_cast<double>(std::midpoint(edges[i - 1], edges[i])));
      marks.back().push_back(static_cast<double>(edges[i]));
    }
  }
  return all_combinations(marks);
}

/// A symmetric positive definite matrix, of which the lower band is kept.
class Band {
 public:
  Band(std::size_t size, std::size_t reach) : reach_(reach), entries_(size * (reach + 1)) {}

  /// Indexed by column.
  double* row(std::size_t index) { return &entries_[(index + 1) * reach_]; }

  /// By Cholesky's factors, which replace the matrix.
  std::vector<double> solve(std::vector<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      double* own = row(i);
      const std::size_t first = start(i);
      const auto dot = [&](const double* other, std::size_t end) {
        return std::transform_reduce(own + first, own + end, other + first, 0.0);
      };
      for (std::size_t j = first; j < i; ++j) own[j] = (own[j] - dot(row(j), j)) / row(j)[j];
      own[i] = std::sqrt(std::max(own[i] - dot(own, i), 1e-14 * own[i]));
      x[i] = (x[i] - dot(x.data(), i)) / own[i];
    }
    for (std::size_t i = x.size(); i-- > 0;) {
      x[i] /= row(i)[i];
      for (std::size_t j = start(i); j < i; ++j) x[j] -= row(i)[j] * x[i];
    }
    return x;
  }

 private:
  [[nodiscard]] std::size_t start(std::size_t index) const {
    return index - std::min(index, reach_);
  }

  std::size_t reach_;
  std::vector<double> entries_;
};

}  // namespace

double largest_magnitude(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  return std::max(-low, high);
}

Lattice::Lattice(const std::vector<Axis>& axes, const std::vector<std::int64_t>& cells, int order)
    : degree(order), strides(axes.size()) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    grids.emplace_back(axes[axis], cells[axis]);
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    strides[axis] = size;
    for (std::size_t i = 0, count = offsets.size() * degree; i < count; ++i)
      offsets.push_back(offsets[i] + size);
    size *= cells[axis] + degree;
  }
}

bool Lattice::has_next(std::size_t coefficient, std::size_t axis) const {
  const std::size_t block = axis == 0 ? size : strides[axis - 1];
  return coefficient % block + strides[axis] < block;
}

TensorFitter::TensorFitter(const Problem& problem, const Lattice& lattice) : lattice_(lattice) {
  if (pass_work() > kMostPassWork) throw KernelError("the spline has too many coefficients");
  Sample sample = problem.sample(rows_for(lattice));
  // A sample that is short of rows has all that there are.
  if (!lattice.knots.empty() && sample.size() >= rows_for(lattice))
    sample.append(problem.at(knots_and_middles(problem, lattice)));
  std::vector<std::size_t> firsts(sample.size());
  Columns fractions = sample.codes;
  for (std::size_t axis = 0; axis < fractions.size(); ++axis) {
    const Grid& grid = lattice.grids[axis];
    for (std::size_t row = 0; row < sample.size(); ++row) {
      const double code = sample.codes[axis][row];
      const double position =
          lattice.knots.empty() ? grid.position(code) : lattice.knots[axis].position(code);
      const double cell =
          std::clamp(std::floor(position), 0.0, static_cast<double>(grid.cells() - 1));
      firsts[row] += static_cast<std::size_t>(cell) * lattice.strides[axis];
      fractions[axis][row] = position - cell;
    }
  }
  std::vector<std::size_t> order(sample.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return firsts[row]; });
  rows_ = {pick_rows(sample.codes, order), pick_rows(sample.wanted, order),
           pick_rows(sample.allowance, order)};
  for (const std::size_t row : order) firsts_.push_back(firsts[row]);
  for (std::size_t first = 0; first <= lattice.size; ++first)
    begins_.push_back(std::ranges::lower_bound(firsts_, first) - firsts_.begin());

  basis_.assign(lattice.offsets.size(), std::vector(order.size(), 1.0));
  for (std::size_t row = 0; row < order.size(); ++row) {
    std::size_t count = 1;
    for (std::size_t axis = fractions.size(); axis-- > 0; count *= lattice.degree + 1) {
      const auto weights = spline_basis(lattice.degree, fractions[axis][order[row]]);
      for (std::size_t k = lattice.degree + 1; k-- > 0;) {
        for (std::size_t i = 0; i < count; ++i)
          basis_[k * count + i][row] = basis_[i][row] * weights[k];
      }
    }
  }
}

double TensorFitter::pass_work() const {
  const auto terms = static_cast<double>(lattice_.offsets.size());
  const auto reach = static_cast<double>(lattice_.offsets.back());
  return static_cast<double>(rows_for(lattice_)) * (terms * (terms + 8) + 40) +
         static_cast<double>(lattice_.size) * reach * reach;
}

int TensorFitter::passes() const {
  return static_cast<int>(std::clamp(kUsualWork / pass_work(), 4.0, 40.0));
}

double TensorFitter::work() const { return 2 * passes() * pass_work(); }

std::vector<double> TensorFitter::errors(std::size_t port,
                                         const std::vector<double>& coefficients) const {
  std::vector<double> result(rows_.size());
  for (std::size_t term = 0; term < basis_.size(); ++term) {
    for (std::size_t row = 0; row < result.size(); ++row)
      result[row] += basis_[term][row] * coefficients[firsts_[row] + lattice_.offsets[term]];
  }
  for (std::size_t row = 0; row < result.size(); ++row)
    result[row] = (result[row] - rows_.wanted[port][row]) / rows_.allowance[port][row];
  return result;
}

/// Neighbours are tied by springs that weaken with `error`, so that they hold coefficients without
/// rows and do not spoil a close fit.
std::vector<double> TensorFitter::least_squares(std::size_t port,
                                                const std::vector<double>& emphasis,
                                                double error) const {
  const std::vector<double>& wanted = rows_.wanted[port];
  const std::vector<double>& allowance = rows_.allowance[port];
  const std::vector<std::size_t>& offsets = lattice_.offsets;
  const auto [low, high] = std::ranges::minmax(wanted);
  Band normal(lattice_.size, offsets.back());
  std::vector<double> right(lattice_.size);
  std::vector<double> weighted(rows_.size());
  double total = 0;
  for (std::size_t first = 0; first < lattice_.size; ++first) {
    const std::size_t begin = begins_[first];
    const std::size_t end = begins_[first + 1];
    for (std::size_t i = 0; begin < end && i < offsets.size(); ++i) {
      double pull = 0;
      for (std::size_t row = begin; row < end; ++row) {
        weighted[row] = basis_[i][row] * emphasis[row] / (allowance[row] * allowance[row]);
        pull += weighted[row] * (wanted[row] - low);
        total += weighted[row];
      }
      right[first + offsets[i]] += pull;
      double* line = normal.row(first + offsets[i]) + first;
      for (std::size_t j = 0; j <= i; ++j) {
        line[offsets[j]] += std::transform_reduce(weighted.data() + begin, weighted.data() + end,
                                                  basis_[j].data() + begin, 0.0);
      }
    }
  }
  const double share = high > low ? error / (high - low) : 0;
  const double spring =
      (kSmoothing * share * share + 1e-13 * total) / static_cast<double>(lattice_.size);
  for (std::size_t axis = 0; axis < lattice_.strides.size(); ++axis) {
    for (std::size_t i = 0; i < lattice_.size; ++i) {
      if (!lattice_.has_next(i, axis)) continue;
      const std::size_t next = i + lattice_.strides[axis];
      normal.row(i)[i] += spring;
      normal.row(next)[next] += spring;
      normal.row(next)[i] -= spring;
    }
  }
  std::vector<double> coefficients = normal.solve(std::move(right));
  for (double& each : coefficients) each += low;
  return coefficients;
}

std::vector<double> TensorFitter::fit(std::size_t port) const {
  const double even = 1 / static_cast<double>(rows_.size());
  std::vector<double> emphasis(rows_.size(), even);
  std::vector<double> best;
  double least = 0;
  for (int pass = 0; pass < passes(); ++pass) {
    std::vector<double> coefficients = least_squares(port, emphasis, least);
    const std::vector<double> off = errors(port, coefficients);
    const double worst = largest_magnitude(off);
    // The first pass only measures the error for the springs.
    if (pass <= 1 || worst < least) {
      least = worst;
      best = std::move(coefficients);
    }
    if (worst == 0) break;
    double sum = 0;
    for (std::size_t row = 0; row < off.size(); ++row) {
      emphasis[row] *= std::abs(off[row]) / worst;
      sum += emphasis[row];
    }
    // A floor keeps the easy regions fitted well, which leaves them room for rounding.
    for (double& each : emphasis) each = each / sum + 0.003 * even;
  }
  return best;
}

}  // namespace bitbudget::piecewise
