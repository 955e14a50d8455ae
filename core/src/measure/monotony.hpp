#pragma once

#include "problem/specification.hpp"

namespace bitbudget {

/// Which output steps against its `monotonic` between any two codes; empty if none does.
std::string monotony_breach(const Specification& specification, const Kernel& kernel);

/// The same where that is cheap. Otherwise on some runs of codes, and around the raw `landmarks`.
std::string quick_monotony_breach(const Specification& specification, const Kernel& kernel,
                                  const Columns& landmarks);

}  // namespace bitbudget
