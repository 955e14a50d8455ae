#include "tensor.hpp"

#include <algorithm>
#include <bitbudget/memo.hpp>
#include <cmath>

#include "tensor_fit.hpp"

namespace bitbudget::piecewise {
namespace {

constexpr std::size_t kMostInputs = 4;
constexpr double kMostCells = 256;
constexpr int kGuardBits = 4;
constexpr int kSumBits = 29;  // Leaves room in 32 bits for the slack in the proof of ranges.

/// spline_basis in integers, for degree 2 or 3. The weights sum to exactly 2^bits, so a constant
/// stays a constant.
std::vector<Value> basis_weights(int degree, Value t, int bits) {
  const std::int64_t one = std::int64_t{1} << bits;
  const Value u = one - t;

  if (degree == 2) {
    const Value first = (u * u) >> (bits + 1);
    const Value last = (t * t) >> (bits + 1);
    return {first, one - first - last, last};
  }
  const auto square = [&](Value x) { return (x * x) >> bits; };
  const auto sixth_cube = [&](Value x) { return (((square(x) * x) >> bits) * (one / 6)) >> bits; };
  const Value first = sixth_cube(u);
  const Value last = sixth_cube(t);
  const Value second = 2 * one / 3 - square(t) + last * 3;
  return {first, second, one - first - second - last, last};
}

/// Enough that the weights' rounding stays below that of the codes.
int weight_bits_for(const Lattice& lattice, const std::vector<RoundedTensor>& tensors) {
  std::int64_t steepest = 0;
  for (const RoundedTensor& tensor : tensors) {
    for (std::size_t axis = 0; axis < lattice.strides.size(); ++axis) {
      for (std::size_t i = 0; i < lattice.size; ++i) {
        if (!lattice.has_next(i, axis)) continue;
        steepest =
            std::max(steepest, std::abs(tensor.codes[i + lattice.strides[axis]] - tensor.codes[i]));
      }
    }
  }
  return std::min(bits_needed({0, steepest}) + kGuardBits + lattice.degree / 3, 28);
}

/// Writes one loop per axis, each of which blends the results of the next.
class Blender {
 public:
  Blender(Builder& builder, const Lattice& lattice, TableRef table, int value_bits,
          std::vector<Value> fractions, int weight_bits)
      : builder_(builder),
        lattice_(lattice),
        table_(table),
        value_bits_(value_bits),
        fractions_(std::move(fractions)),
        weight_bits_(weight_bits) {
    if (lattice.degree == 1) return;
    weights_ = builder.scratch(std::ssize(fractions_) * (lattice.degree + 1));
    std::int64_t slot = 0;
    for (const Value t : fractions_) {
      for (const Value weight : basis_weights(lattice.degree, t, weight_bits))
        weights_.set(slot++, weight);
    }
  }

  [[nodiscard]] Fixed blend(Value first, std::size_t axis = 0) const {
    if (axis == fractions_.size()) return {table_[first]};
    const std::int64_t taps = lattice_.degree + 1;
    const std::int64_t one = std::int64_t{1} << weight_bits_;
    const Variable sum = builder_.variable(0);
    // Two weights need no array: each is one less the other.
    const Variable last = taps == 2 ? builder_.variable(fractions_[axis]) : Variable();
    int kept = 0;
    builder_.repeat(taps, [&](Value tap) {
      const Fixed inner =
          blend(first + tap * static_cast<std::int64_t>(lattice_.strides[axis]), axis + 1);
      const Value weight =
          taps == 2 ? one - last.get() : weights_[tap + static_cast<std::int64_t>(axis) * taps];
      if (taps == 2) last.set(weight);
      kept = std::min(inner.fraction_bits, std::max(kSumBits - value_bits_ - weight_bits_, 3));
      sum.set(sum.get() + (inner.value >> (inner.fraction_bits - kept)) * weight);
    });
    return {sum.get(), kept + weight_bits_};
  }

 private:
  Builder& builder_;
  const Lattice& lattice_;
  TableRef table_;
  int value_bits_;
  std::vector<Value> fractions_;
  int weight_bits_;
  Scratch weights_;
};

class TensorSpline final : public Approximator {
 public:
  explicit TensorSpline(const Problem& problem) : problem_(problem) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list{Parameter::choice("layout", {"spline", "uneven"}),
                                Parameter::choice("degree", {"1", "2", "3"}),
                                Parameter::width("value_bits", {1, 26}, 14)};
    for (const Axis& axis : problem_.axes()) {
      const double most = std::clamp(static_cast<double>(axis.last), 1.0, kMostCells);
      const double start = problem_.axes().size() == 2 ? 4 : 2;
      list.push_back(Parameter::count("cells." + axis.name, {1, most}, std::min(start, most)));
    }
    return list;
  }

  [[nodiscard]] bool narrow(const Point& point, std::vector<Parameter>& parameters) const override {
    if (!is_uneven(point)) return true;
    for (std::size_t axis = 0; axis < problem_.axes().size(); ++axis) {
      double& most = parameters[kCells + axis].range.high;
      most = std::min(most, static_cast<double>(KnotPlanner::unit_count(problem_.axes()[axis])));
    }
    return degree(point) == 1;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    auto entries = static_cast<double>(problem_.channels().size());
    for (std::size_t i = kCells; i < point.size(); ++i) entries *= point[i] + degree(point);
    std::vector<TableSize> list{{entries, point[kBits]}};
    for (std::size_t i = kCells; is_uneven(point) && i < point.size(); ++i)
      list.push_back({point[i], 7});
    return list;
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    std::vector<std::int64_t> cells;
    for (std::size_t i = kCells; i < point.size(); ++i) cells.push_back(std::llround(point[i]));
    Lattice lattice(problem_.axes(), cells, degree(point));
    for (std::size_t axis = 0; is_uneven(point) && axis < cells.size(); ++axis) {
      const KnotPlanner& planner = planners_.get(axis, [&] { return KnotPlanner(problem_, axis); });
      lattice.knots.push_back(planner.plan(cells[axis]));
    }
    const TensorFitter fitter(problem_, lattice);
    const auto bits = static_cast<int>(point[kBits]);
    Approximation result;
    std::vector<RoundedTensor> tensors;
    for (std::size_t port = 0; port < problem_.channels().size(); ++port) {
      const auto& fitted = fits_.get({cells, is_uneven(point), lattice.degree, port},
                                     [&] { return fitter.fit(port); });
      tensors.push_back(fitter.round(port, fitted, bits));
      result.work += fitter.work();
    }
    for (std::size_t axis = 0; axis < cells.size(); ++axis) {
      result.edges.push_back(is_uneven(point) ? lattice.knots[axis].edges()
                                              : lattice.grids[axis].edges());
    }
    const std::vector<Fixed> sums = write_sums(lattice, tensors, bits, builder, inputs);
    for (std::size_t port = 0; port < sums.size(); ++port) {
      result.outputs.push_back(
          rescaled(sums[port], tensors[port], bits, problem_.channels()[port].port.name, builder));
    }
    return result;
  }

 private:
  enum : std::size_t { kLayout, kDegree, kBits, kCells };

  static bool is_uneven(const Point& point) { return point[kLayout] == 1; }
  static int degree(const Point& point) { return static_cast<int>(point[kDegree]) + 1; }

  /// Per output, the spline of its codes.
  std::vector<Fixed> write_sums(const Lattice& lattice, const std::vector<RoundedTensor>& tensors,
                                int bits, Builder& builder, std::span<const Value> inputs) const {
    std::vector<std::int64_t> codes;
    for (const RoundedTensor& tensor : tensors)
      codes.insert(codes.end(), tensor.codes.begin(), tensor.codes.end());
    const int weight_bits = weight_bits_for(lattice, tensors);
    Value first = 0;
    std::vector<Value> fractions;
    for (std::size_t axis = 0; axis < inputs.size(); ++axis) {
      const Grid::Place place =
          lattice.knots.empty() ? lattice.grids[axis].locate(inputs[axis], weight_bits)
                                : lattice.knots[axis].locate(builder, problem_.axes()[axis].name,
                                                             inputs[axis], weight_bits);
      first = first + place.cell * static_cast<std::int64_t>(lattice.strides[axis]);
      fractions.push_back(scaled(place.fraction, weight_bits - place.fraction_bits));
    }
    const TableRef table =
        builder.table("coefficients", "B-spline coefficients, output after output", codes, bits);
    const Blender blender(builder, lattice, table, bits, std::move(fractions), weight_bits);
    if (tensors.size() == 1) return {blender.blend(first)};

    // Each result moves one place down per pass, which takes less code than an array.
    std::vector<Variable> results(tensors.size());
    for (Variable& result : results) result = builder.variable(0);
    int kept = 0;
    builder.repeat(std::ssize(tensors), [&](Value port) {
      const Fixed sum = blender.blend(first + port * static_cast<std::int64_t>(lattice.size));
      kept = std::min(sum.fraction_bits, kept_bits(bits));
      for (std::size_t i = 1; i < results.size(); ++i) results[i - 1].set(results[i].get());
      results.back().set(sum.value >> (sum.fraction_bits - kept));
    });
    std::vector<Fixed> sums;
    sums.reserve(results.size());
    for (const Variable& result : results) sums.push_back({result.get(), kept});
    return sums;
  }

  /// The fraction bits beside which a value of `bits` bits and its gain still fit a word.
  static int kept_bits(int bits) { return std::max(kSumBits - 6 - bits, kGuardBits); }

  static Fixed rescaled(const Fixed& sum, const RoundedTensor& tensor, int bits,
                        const std::string& name, Builder& builder) {
    const int kept = std::min(sum.fraction_bits,
                              kept_bits(std::max(bits, bits_needed({0, std::abs(tensor.base)}))));
    Value value = sum.value >> (sum.fraction_bits - kept);
    if (tensor.base != 0)
      value =
          value + (builder.number(name + "_base", "What code 0 stands for", tensor.base) << kept);
    if (tensor.gain != 1)
      value = value * builder.number(name + "_gain", "The size of a step", tensor.gain);
    return {value, kept - tensor.exponent};
  }

  const Problem& problem_;
  Memo<std::size_t, KnotPlanner> planners_;
  // By cells, layout, degree and port.
  Memo<std::tuple<std::vector<std::int64_t>, bool, int, std::size_t>, std::vector<double>> fits_;
};

}  // namespace

std::unique_ptr<Approximator> make_tensor_spline(const Problem& problem) {
  if (problem.axes().size() < 2 || problem.axes().size() > kMostInputs)
    throw Unsuitable("it takes 1 to 4 inputs");
  return std::make_unique<TensorSpline>(problem);
}

}  // namespace bitbudget::piecewise
