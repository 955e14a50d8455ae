#include "design/against.hpp"

#include <algorithm>
#include <bitbudget/inverse.hpp>
#include <cmath>

namespace bitbudget {

Against::Against(const Kernel& kernel, const Target& target, Columns inputs, Columns results)
    : target_(target), results_(in_real_units(kernel.outputs, std::move(results))) {
  const Signature signature = target.signature();
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    const Interval range = kernel.inputs[port].range;
    const Input& input = signature.inputs.at(port);
    const double period = input.range ? input.range->width() / input.step : range.width() + 1;
    for (double& value : inputs[port]) {
      if (input.wraps) value -= period * std::floor((value - range.low) / period);
      value = value > range.low ? std::min(value, range.high) : range.low;
    }
  }
  inputs_ = in_real_units(kernel.inputs, std::move(inputs));
}

Columns Against::wanted() const {
  Columns columns = target_.reference(inputs_);
  const Signature signature = target_.signature();
  for (std::size_t port = 0; port < columns.size(); ++port) {
    if (const auto& bounds = signature.outputs.at(port).bounds) {
      for (double& value : columns[port]) value = std::clamp(value, bounds->low, bounds->high);
    }
  }
  return columns;
}

Columns Against::errors() const {
  if (const auto* inverse = dynamic_cast<const Inverse*>(&target_))
    return {inverse->misses(inputs_, results_)};
  Columns errors = wanted();
  for (std::size_t port = 0; port < results_.size(); ++port) {
    const std::optional<double> modulo = target_.signature().outputs.at(port).modulo;
    std::ranges::transform(
        results_[port], errors.at(port), errors.at(port).begin(), [&](double got, double truth) {
          return std::abs(modulo ? std::remainder(got - truth, *modulo) : got - truth);
        });
  }
  return errors;
}

}  // namespace bitbudget
