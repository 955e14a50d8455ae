// The part of a Specification that concerns measured rows, weights and angles.

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>

#include "problem/points.hpp"
#include "problem/specification.hpp"

namespace bitbudget {

Columns Specification::within_domain(const Columns& real) const {
  std::vector<std::size_t> inside;
  Columns raw = real;
  for (std::size_t row = 0; row < row_count(raw); ++row) {
    bool is_inside = true;
    for (std::size_t port = 0; port < raw.size(); ++port) {
      const Interval range = domain_[port];
      const double slack =
          inputs()[port].type.is_integer() ? 0.5 : 1e-6 * std::max(-range.low, range.high);
      raw[port][row] = inputs()[port].raw(real[port][row]);
      is_inside =
          is_inside && Interval{range.low - slack, range.high + slack}.contains(raw[port][row]);
    }
    if (is_inside) inside.push_back(row);
  }
  return snapped(pick_rows(raw, inside));
}

void Specification::find_circles() {
  constexpr int kSteps = 4096;
  circles_.resize(outputs().size());
  if (std::ranges::none_of(outputs(),
                           [](const Output& output) { return output.modulo.has_value(); }))
    return;
  Columns points;
  for (const Interval& range : domain_) points.push_back({range.low});
  for (int i = 1; points.size() == 1 && i <= kSteps; ++i)
    points[0].push_back(std::lerp(domain_[0].low, domain_[0].high, 1.0 * i / kSteps));
  Columns curves = reference(snapped(std::move(points)));
  for (std::size_t port = 0; port < outputs().size(); ++port) {
    if (!outputs()[port].modulo) continue;
    for (double& value : curves[port]) value = outputs()[port].raw(value);
    circles_[port].emplace(outputs()[port], std::move(curves[port]));
  }
}

void Specification::read_weight(const Goal& goal) {
  if (is_rms_ && std::ranges::any_of(outputs(), [](const Output& output) {
        return output.max_relative_error.has_value();
      })) {
    goal.settings.refuse("metric", "rms does not go with max_relative_error; remove one");
  }
  if (goal.weight.empty()) return;
  std::vector<std::string> names(inputs().size());
  std::ranges::transform(inputs(), names.begin(), &Input::name);
  try {
    weight_.emplace(goal.weight, names);
  } catch (const InputError& error) {
    goal.settings.refuse("weight", error.what());
  }
  weight_where_ = goal.settings.where("weight");
  greatest_weight_ = std::ranges::max(frequencies(snapped(spread_points(domain_, 8192))));
  if (greatest_weight_ == 0)
    goal.settings.refuse("weight", "is 0 everywhere; some inputs must occur");
}

std::vector<double> Specification::frequencies(const Columns& raw) const {
  std::vector<double> weights(row_count(raw), 1);
  if (weight_) weight_->evaluate(in_real_units(inputs(), raw), weights);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (std::isfinite(weights[row]) && weights[row] >= 0) continue;
    throw InputError(fmt::format("{}: goal.weight is {} at {}; it must be finite and not negative",
                                 weight_where_, weights[row], describe(raw, row)));
  }
  return weights;
}

void Specification::widen_allowances(Rows& rows) const {
  if (weight_) {
    // Segments of degree d give the least mean square when their errors go as p^-((d + 1) / (2d +
    // 3)).
    const std::vector<double> weights = frequencies(rows.inputs);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double factor = std::pow(std::max(weights[row] / greatest_weight_, 1e-6), -3.0 / 7);
      for (auto& allowance : rows.allowance) allowance[row] *= factor;
    }
  }
  if (!is_measured() || is_rms_ || !limit_) return;
  const Columns doubt = measured_->doubt(in_real_units(inputs(), rows.inputs));
  for (std::size_t port = 0; port < doubt.size(); ++port) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows.allowance.at(port)[row] += doubt[port].at(row) / outputs()[port].step / *limit_;
    }
  }
}

}  // namespace bitbudget
