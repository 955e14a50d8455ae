// An approximator: equal cells, each with a straight line of its own.

#include <algorithm>
#include <bitbudget/grid.hpp>
#include <bitbudget/plugin.hpp>
#include <bitbudget/quantize.hpp>

namespace bb = bitbudget;

class Lines final : public bb::Approximator {
 public:
  explicit Lines(const bb::Problem& problem) : problem_(problem) {
    if (problem.axes().size() != 1 || problem.channels().size() != 1)
      throw bb::Unsuitable("it takes one input and one output");
  }

  [[nodiscard]] std::vector<bb::Parameter> parameters() const override {
    const double most = std::clamp(static_cast<double>(problem_.axes()[0].last), 1.0, 65536.0);
    return {bb::Parameter::count("cells", {1, most}, std::min(8.0, most)),
            bb::Parameter::width("start_bits", {2, 30}, 16),
            bb::Parameter::width("rise_bits", {2, 24}, 16)};
  }

  [[nodiscard]] std::vector<bb::TableSize> tables(const bb::Point& point) const override {
    return {{point[kCells], point[kStartBits]}, {point[kCells], point[kRiseBits]}};
  }

  [[nodiscard]] bb::Approximation build(const bb::Point& point, bb::Builder& builder,
                                        std::span<const bb::Value> inputs) const override {
    const bb::Grid grid(problem_.axes()[0], static_cast<std::int64_t>(point[kCells]));
    const auto [starts, rises] = fit(grid);
    const auto coarse = bb::FixedFormat::holding(starts, static_cast<int>(point[kStartBits]));
    const auto fine = bb::FixedFormat::holding(rises, static_cast<int>(point[kRiseBits]));
    const auto start =
        builder.table("start", "where each line starts", coarse.codes(starts), coarse.bits);
    const auto rise =
        builder.table("rise", "how far each line rises", fine.codes(rises), fine.bits);

    // start + rise * fraction, with two guard bits. This is all the code that there is to write.
    const bb::Grid::Place place = grid.locate(inputs[0], fine.bits + 2);
    const int bits = coarse.fraction_bits + 2;
    const bb::Value climb =
        scaled(rise[place.cell] * place.fraction, bits - fine.fraction_bits - place.fraction_bits);
    return {.outputs = {{(start[place.cell] << 2) + climb, bits}}, .edges = {grid.edges()}};
  }

 private:
  enum : std::size_t { kCells, kStartBits, kRiseBits };

  /// The line through a cell's two Chebyshev nodes is close to the best.
  [[nodiscard]] std::pair<std::vector<double>, std::vector<double>> fit(
      const bb::Grid& grid) const {
    const double end = grid.position(static_cast<double>(problem_.axes()[0].last));
    std::vector<double> starts;
    std::vector<double> rises;
    for (std::int64_t cell = 0; cell < grid.cells(); ++cell) {
      const auto first = static_cast<double>(cell);
      const double width = std::clamp(end - first, 1e-3, 1.0);  // The last cell may be cut short.
      const double left = 0.1464 * width;
      const double right = width - left;
      const auto y = problem_.at({{grid.code(first + left), grid.code(first + right)}}).wanted[0];
      rises.push_back((y[1] - y[0]) / (right - left));
      starts.push_back(y[0] - rises.back() * left);
    }
    return {starts, rises};
  }

  const bb::Problem& problem_;
};

BITBUDGET_PLUGIN(offers) {
  constexpr auto parameter = bb::Option::Type::parameter;
  offers.approximators.push_back(
      {.name = "lines",
       .summary = "A straight line in each of equal cells",
       .options = {{"cells", parameter, "", "How many lines"},
                   {"start_bits", parameter, "", "Bits of each line's first value"},
                   {"rise_bits", parameter, "", "Bits of each line's rise"}},
       .make = [](const bb::Problem& problem, const bb::Settings&) {
         return std::make_unique<Lines>(problem);
       }});
}
