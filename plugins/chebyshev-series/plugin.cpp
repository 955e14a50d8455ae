#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/memo.hpp>
#include <bitbudget/plugin.hpp>
#include <cmath>

#include "decoder.hpp"
#include "fit.hpp"

namespace bitbudget::chebyshev {
namespace {

class ChebyshevSeries final : public Approximator {
 public:
  explicit ChebyshevSeries(const Problem& problem) : problem_(problem), spectrum_(problem) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {Parameter::choice("widths", {"per-coefficient", "per-degree"}),
            Parameter::tolerance("tolerance", {spectrum_.scale * 0x1p-32, spectrum_.scale * 4})};
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    const double smallest = point[1] / 4;
    double bits = 8;
    for (const auto& line : std::span(spectrum_.lines).first(spectrum_.count_above(smallest)))
      bits += 6 + std::log2(line.size / smallest);
    // Degrees past the highest would take many more terms.
    return {{bits * std::max(1.0, spectrum_.beyond / smallest), 1}};
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    const std::optional<Series>& series =
        fits_.get(point[1], [&] { return fit_series(problem_, spectrum_, point[1]); });
    if (!series) throw KernelError("no Chebyshev series of a usable size reaches this tolerance");
    int degree = 0;
    for (const auto& [term, value] : series->coefficients)
      degree = std::max(degree, term.total_degree());
    return {
        .outputs = write_series(problem_, *series, static_cast<Widths>(point[0]), builder, inputs),
        .work = series->work,
        .derived = {{"terms", static_cast<double>(series->coefficients.size())},
                    {"degree", static_cast<double>(degree)}}};
  }

 private:
  const Problem& problem_;
  Spectrum spectrum_;
  Memo<double, std::optional<Series>> fits_;
};

}  // namespace
}  // namespace bitbudget::chebyshev

BITBUDGET_PLUGIN(offers) {
  constexpr auto kParameter = bitbudget::Option::Type::parameter;
  offers.approximators.push_back(
      {"chebyshev-series",
       "One sparse series for a smooth target of up to 6 inputs, fitted minimax",
       {{"widths", kParameter, "", "'per-coefficient' or 'per-degree'"},
        {"tolerance", kParameter, "", "The error that it aims at"}},
       [](const bitbudget::Problem& problem, const bitbudget::Settings& /*settings*/) {
         if (problem.axes().empty() || problem.axes().size() > bitbudget::chebyshev::kMostInputs)
           throw bitbudget::Unsuitable("it takes 1 to 6 inputs");
         return std::make_unique<bitbudget::chebyshev::ChebyshevSeries>(problem);
       }});
}
