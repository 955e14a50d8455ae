#pragma once

#include <bitbudget/classes.hpp>
#include <memory>

namespace bitbudget::mixture {

/// `data` must outlive it.
std::unique_ptr<Classifier> make_classifier(const Dataset& data, std::uint64_t seed);

}  // namespace bitbudget::mixture
