#pragma once

#include <bitbudget/classes.hpp>
#include <memory>

namespace bitbudget::perceptron {

std::unique_ptr<Approximator> make_classifier(const Dataset& data, std::uint64_t seed);
std::unique_ptr<Approximator> make_regression(const Problem& problem);

}  // namespace bitbudget::perceptron
