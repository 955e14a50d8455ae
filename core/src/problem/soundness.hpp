#pragma once

#include "problem/specification.hpp"

namespace bitbudget {

/// Throws InputError if the target grows without bound between the rows, which lie `spacing` apart.
void refuse_poles(const Specification& specification, const Rows& rows,
                  const std::vector<double>& spacing);

/// Throws InputError if no value of an output's type is within the limit at one of the rows.
void refuse_limit_below_resolution(const Specification& specification, const Rows& rows);

}  // namespace bitbudget
