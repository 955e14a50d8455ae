#include "design/against.hpp"

#include <algorithm>
#include <bitbudget/inverse.hpp>
#include <cmath>

namespace bitbudget {

Against::Against(const Kernel& kernel, const Target& target, Columns inputs, Columns results)
    : target_(target), results_(in_real_units(kernel.outputs, std::move(results))) {
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    const Interval range = kernel.inputs[port].range;
    for (double& value : inputs[port])
      value = value > range.low ? std::min(value, range.high) : range.low;
  }
  inputs_ = in_real_units(kernel.inputs, std::move(inputs));
}

Columns Against::errors() const {
  if (const auto* inverse = dynamic_cast<const Inverse*>(&target_))
    return {inverse->misses(inputs_, results_)};
  Columns errors = wanted();
  for (std::size_t port = 0; port < results_.size(); ++port) {
    std::ranges::transform(results_[port], errors.at(port), errors.at(port).begin(),
                           [](double got, double truth) { return std::abs(got - truth); });
  }
  return errors;
}

}  // namespace bitbudget
