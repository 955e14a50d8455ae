#include <algorithm>
#include <cmath>

#include "tensor_fit.hpp"

namespace bitbudget::piecewise {
namespace {

constexpr std::size_t kEntriesWorthGain = 48;

/// The finest step whose codes span the coefficients. A gain costs a multiplication and saves half
/// a bit per entry, so small tables do without.
RoundedTensor scale_for(const std::vector<double>& coefficients, int bits, double finest) {
  const auto [low, high] = std::ranges::minmax(coefficients);
  const double top = std::ldexp(1.0, bits) - 1;
  const double least = std::max((high - low) / top, finest);
  RoundedTensor scale;
  scale.exponent = std::ilogb(least) - (coefficients.size() < kEntriesWorthGain ? 0 : 3);
  scale.gain = std::llround(std::ceil(std::ldexp(least, -scale.exponent)));
  for (; scale.gain % 2 == 0; scale.gain /= 2) ++scale.exponent;
  const double step = std::ldexp(static_cast<double>(scale.gain), scale.exponent);
  if (low / step < -0.5 || high / step > top + 0.5) scale.base = std::llround(low / step);
  return scale;
}

}  // namespace

/// Moves codes by one step while that lowers the sum of a high power of the errors.
class TensorFitter::Repair {
 public:
  Repair(const TensorFitter& fitter, std::size_t port, RoundedTensor& tensor, std::int64_t top)
      : fitter_(fitter), codes_(tensor.codes), top_(top) {
    const double step = std::ldexp(static_cast<double>(tensor.gain), tensor.exponent);
    std::vector<double> values;
    values.reserve(codes_.size());
    for (const std::int64_t code : codes_)
      values.push_back(static_cast<double>(tensor.base + code) * step);
    errors_ = fitter.errors(port, values);
    const double worst = std::max(largest_magnitude(errors_), 1e-100);
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      errors_[row] /= worst;
      steps_.push_back(step / (worst * fitter.rows_.allowance[port][row]));
    }
  }

  void run(int sweeps) {
    std::vector<std::int64_t> best = codes_;
    double least = 1;
    for (squarings_ = 3; squarings_ <= 5; ++squarings_) {
      for (int done = 0; done < sweeps && sweep(); ++done) {
        const double worst = largest_magnitude(errors_);
        if (worst >= least) continue;
        least = worst;
        best = codes_;
      }
    }
    codes_ = best;
  }

 private:
  bool sweep() {
    const double notable = 1e-4 * power(largest_magnitude(errors_));
    bool has_moved = false;
    for (std::size_t i = 0; i < codes_.size(); ++i)
      has_moved = improve(i, 1, notable) || improve(i, -1, notable) || has_moved;
    return has_moved;
  }

  /// Alone, or with a neighbour that goes the other way.
  bool improve(std::size_t i, int way, double notable) {
    const Lattice& lattice = fitter_.lattice_;
    const double own = change(i, way);
    if (own == HUGE_VAL) return false;
    move(i, way);
    if (own < -notable) return true;
    for (std::size_t axis = 0; axis < lattice.strides.size(); ++axis) {
      const std::size_t next = i + lattice.strides[axis];
      if (!lattice.has_next(i, axis)) continue;
      // The margin covers the cancellation between two large sums.
      if (own + change(next, -way) >= -notable - 1e-9 * std::abs(own)) continue;
      move(next, -way);
      return true;
    }
    move(i, -way);
    return false;
  }

  [[nodiscard]] double power(double error) const {
    error *= error;
    error *= error;
    error *= error;
    if (squarings_ > 3) error *= error;
    return squarings_ > 4 ? error * error : error;
  }

  /// Visits the rows under a coefficient, with what one step adds to their errors.
  template <class Visit>
  void each_row(std::size_t i, const Visit& visit) const {
    const std::vector<std::size_t>& offsets = fitter_.lattice_.offsets;
    for (std::size_t term = 0; term < offsets.size() && offsets[term] <= i; ++term) {
      const std::size_t first = i - offsets[term];
      for (std::size_t row = fitter_.begins_[first]; row < fitter_.begins_[first + 1]; ++row)
        visit(row, fitter_.basis_[term][row] * steps_[row]);
    }
  }

  [[nodiscard]] double change(std::size_t i, int way) const {
    if (codes_[i] + way < 0 || codes_[i] + way > top_) return HUGE_VAL;
    double sum = 0;
    each_row(i, [&](std::size_t row, double step) {
      sum += power(errors_[row] + way * step) - power(errors_[row]);
    });
    return sum;
  }

  void move(std::size_t i, int way) {
    codes_[i] += way;
    each_row(i, [&](std::size_t row, double step) { errors_[row] += way * step; });
  }

  const TensorFitter& fitter_;
  std::vector<std::int64_t>& codes_;
  std::int64_t top_;
  std::vector<double> errors_;  // In units of the worst at the start, as are the steps.
  std::vector<double> steps_;
  int squarings_ = 0;
};

RoundedTensor TensorFitter::round(std::size_t port, const std::vector<double>& coefficients,
                                  int bits) const {
  const double finest = std::max(largest_magnitude(coefficients), 1e-30) * 0x1p-30;
  RoundedTensor tensor = scale_for(coefficients, bits, finest);
  const double step = std::ldexp(static_cast<double>(tensor.gain), tensor.exponent);
  const std::int64_t top = (std::int64_t{1} << bits) - 1;
  for (const double each : coefficients)
    tensor.codes.push_back(
        std::clamp<std::int64_t>(std::llround(each / step) - tensor.base, 0, top));
  const std::size_t sweeps = (std::size_t{1} << 20) / (rows_.size() * basis_.size());
  if (sweeps > 0)
    Repair(*this, port, tensor, top).run(static_cast<int>(std::min<std::size_t>(sweeps, 5)));
  return tensor;
}

}  // namespace bitbudget::piecewise
