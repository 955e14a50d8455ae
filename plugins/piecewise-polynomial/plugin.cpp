#include <algorithm>
#include <array>
#include <bitbudget/plugin.hpp>
#include <bitbudget/remez.hpp>

#include "chain.hpp"
#include "spline_fit.hpp"
#include "tensor.hpp"

namespace bitbudget::piecewise {
namespace {

enum Layout : std::size_t {
  kSingle,
  kSingleLoop,
  kSingleEnds,
  kEven,
  kSpline,
  kSplineResiduals,
  kSplineDifferences,
  kUneven,
  kUnevenDifferences,
  kUnevenBisection
};

struct LayoutInfo {
  const char* word;
  Between<int> degrees;
  int usual_most;  // Higher degrees compete only when they are pinned.
};

constexpr std::array<LayoutInfo, 10> kLayouts{{{"single", {0, kMostDegree}, 0},
                                               {"single-loop", {0, kMostDegree}, 0},
                                               {"single-ends", {1, kMostDegree}, 0},
                                               {"even", {0, kMostDegree}, 4},
                                               {"spline", {1, 3}, 3},
                                               {"spline-residuals", {1, 3}, 3},
                                               {"spline-differences", {1, 3}, 3},
                                               {"uneven", {1, kMostDegree}, 5},
                                               {"uneven-differences", {1, kMostDegree}, 5},
                                               {"uneven-bisection", {1, kMostDegree}, 4}}};

class PiecewisePolynomial final : public Approximator {
 public:
  PiecewisePolynomial(const Problem& problem, const Settings& settings)
      : problem_(problem), has_pinned_degree_(settings.has("degree")) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<std::string> layouts(kLayouts.size());
    std::ranges::transform(kLayouts, layouts.begin(), &LayoutInfo::word);
    std::vector<std::string> degrees;
    for (int degree = 0; degree <= kMostDegree; ++degree) degrees.push_back(std::to_string(degree));
    const Sample& sample = problem_.sample(256);
    double largest = 1e-100;
    double resolution = 0;  // Of f32 outputs: aiming below it gains nothing.
    for (std::size_t port = 0; port < sample.wanted.size(); ++port) {
      for (std::size_t row = 0;
           problem_.channels()[port].port.type == PortType{} && row < sample.size(); ++row) {
        resolution = std::max(resolution, 0x1.8p-24 * std::abs(sample.wanted[port][row]) /
                                              sample.allowance[port][row]);
      }
      const Interval span = problem_.channels()[port].span;
      largest = std::max(largest,
                         std::max({-span.low, span.high,
                                   problem_.channels()[port].port.type.is_integer() ? 1.0 : 0.0}) /
                             std::ranges::min(sample.allowance[port]));
    }
    return {
        Parameter::choice("layout", layouts), Parameter::choice("degree", degrees),
        Parameter::tolerance("tolerance", {std::max(resolution, largest * 0x1p-47), 2 * largest})};
  }

  /// A single polynomial finds its own degree, so unless that is pinned it needs only one branch.
  [[nodiscard]] bool narrow(const Point& point,
                            std::vector<Parameter>& /*parameters*/) const override {
    const LayoutInfo& info = kLayouts[layout(point)];
    if (has_pinned_degree_) return info.degrees.contains(degree(point));
    return is_single(point) ? degree(point) == 0
                            : info.degrees.low <= degree(point) && degree(point) <= info.usual_most;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    const double tolerance = point[2];
    std::vector<TableSize> list;
    for (std::size_t port = 0; port < problem_.channels().size(); ++port) {
      const double allowance = problem_.sample(256).allowance[port].front();
      const double bits =
          std::log2(2 + problem_.channels()[port].span.width() / (tolerance * allowance));
      if (is_single(point)) {
        list.push_back({1 + bits / 4, bits / 2});
        continue;
      }
      const bool is_even = layout(point) < kUneven;
      double sum = 0;
      double most = 0;
      for (const double error : part_errors(port, degree(point))) {
        const double segments = std::pow(error / tolerance, 1.0 / (degree(point) + 1));
        sum += segments;
        most = std::max(most, segments * kParts);
      }
      const bool shares = is_even && layout(point) != kEven;
      const double narrow = layout(point) == kSplineDifferences ? 5
                            : layout(point) == kSplineResiduals ? bits / 2
                                                                : bits;
      list.push_back({(1 + (is_even ? most : sum)) * (shares ? 1 : degree(point) + 1),
                      shares ? narrow : 0.7 * bits});
    }
    return list;
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    Approximation result{{}, {{0}}};
    double segments = 0;
    int highest = 0;
    for (std::size_t port = 0; port < problem_.channels().size(); ++port) {
      const Key key{port, point[2], degree(point)};
      const Curve& curve =
          curves_.get({port, point[2], 0}, [&] { return Curve(problem_, port, point[2]); });
      const Site site{builder, curve.code(inputs[0]),
                      problem_.channels().size() > 1 ? curve.channel().port.name + "_" : ""};
      const Written written = write(point, key, curve, site);
      result.outputs.push_back(written.value);
      for (const std::int64_t edge : written.edges) result.edges[0].push_back(curve.first() + edge);
      segments += static_cast<double>(written.edges.size());
      highest = std::max(highest, written.degree);
    }
    std::vector<std::int64_t>& edges = result.edges[0];
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    result.work = 3e5 * segments * (highest + 1);
    result.derived = {{"degree", static_cast<double>(highest)}, {"segments", segments}};
    return result;
  }

 private:
  using Key = std::tuple<std::size_t, double, int>;  // Port, tolerance, degree.
  static constexpr std::size_t kParts = 16;

  static Layout layout(const Point& point) { return static_cast<Layout>(point[0]); }
  static int degree(const Point& point) { return static_cast<int>(point[1]); }
  static bool is_single(const Point& point) { return layout(point) <= kSingleEnds; }

  /// The error of one polynomial on each of a few equal parts, from which segments can be guessed.
  const std::vector<double>& part_errors(std::size_t port, int order) const {
    return part_errors_.get({port, 0, order}, [&] {
      const Sample& sample = problem_.sample(1024);
      const double length = static_cast<double>(problem_.axes().front().last + 1) / kParts;
      std::array<Bands, kParts> parts;
      for (std::size_t row = 0; row < sample.size(); ++row) {
        const double place = sample.codes[0][row] / length;
        Bands& part = parts[static_cast<std::size_t>(place)];
        const double s = 2 * (place - std::floor(place)) - 1;
        if (part.size() > 0 && part.x.back() >= s) continue;
        part.x.push_back(s);
        part.centre.push_back(sample.wanted[port][row]);
        part.half.push_back(sample.allowance[port][row]);
      }
      std::vector<double> errors(kParts);
      std::ranges::transform(parts, errors.begin(), [&](const Bands& part) {
        return remez(part.x, part.centre, part.half, order, HUGE_VAL).error;
      });
      return errors;
    });
  }

  Written write(const Point& point, const Key& key, const Curve& curve, const Site& site) const {
    const std::optional<int> pinned =
        has_pinned_degree_ ? std::optional(degree(point)) : std::nullopt;
    const Layout chosen = layout(point);
    if (chosen == kSingleLoop) return write_single_loop(curve, pinned, site);
    if (is_single(point))
      return write_single(curve, pinned, chosen == kSingle ? Form::powers : Form::ends, site);
    if (chosen == kEven) return write_even(curve, degree(point), site);
    if (chosen < kUneven) {
      const auto& splines =
          splines_.get(key, [&] { return std::make_unique<Splines>(curve, degree(point)); });
      return write_spline(curve, degree(point), *splines,
                          static_cast<SplineStorage>(chosen - kSpline), site);
    }
    return write_chain(curve, chains_.get(key, [&] { return fit_chains(curve, degree(point)); }),
                       static_cast<ChainStorage>(chosen - kUneven), site);
  }

  const Problem& problem_;
  bool has_pinned_degree_;
  Memo<Key, std::vector<double>> part_errors_;
  Memo<Key, Curve> curves_;
  Memo<Key, std::unique_ptr<Splines>> splines_;
  Memo<Key, std::vector<Chain>> chains_;
};

}  // namespace
}  // namespace bitbudget::piecewise

BITBUDGET_PLUGIN(offers) {
  constexpr auto kParameter = bitbudget::Option::Type::parameter;
  offers.approximators.push_back(
      {"piecewise-polynomial",
       "From one long polynomial to many short ones, fitted minimax with the rounding inside",
       {{"layout", kParameter, "",
         "'single', 'single-loop', 'single-ends', 'even', 'spline', 'spline-residuals', "
         "'spline-differences', 'uneven', 'uneven-differences' or 'uneven-bisection'"},
        {"degree", kParameter, "", "0 to 16; for splines 1 to 3"},
        {"tolerance", kParameter, "", "The error that it aims at"},
        {"cells", kParameter, "", "With 2 to 4 inputs, cells per input: one number, or a list"},
        {"value_bits", kParameter, "", "With 2 to 4 inputs, bits per coefficient"}},
       [](const bitbudget::Problem& problem,
          const bitbudget::Settings& settings) -> std::unique_ptr<bitbudget::Approximator> {
         if (problem.axes().size() != 1) return bitbudget::piecewise::make_tensor_spline(problem);
         return std::make_unique<bitbudget::piecewise::PiecewisePolynomial>(problem, settings);
       }});
}
