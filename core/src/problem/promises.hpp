#pragma once

#include "problem/specification.hpp"

namespace bitbudget {

/// `monotonic` is checked on every code, so an input may have no more bits of them than this.
constexpr int kMostMonotonicBits = 26;

/// Throws InputError if an output has only a relative limit, and its target meets or crosses zero.
void refuse_relative_limit_at_zero(const Specification& specification, const Rows& rows);

/// Throws InputError if `exact` or `monotonic` conflicts with the target, the ports, the bounds or
/// the other. With one input, the rows are sorted by it.
void refuse_conflicting_promises(const Specification& specification, const Rows& rows);

}  // namespace bitbudget
