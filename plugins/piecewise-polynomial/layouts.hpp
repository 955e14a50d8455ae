#pragma once

// The ways to lay polynomials over a curve. Each throws KernelError if it cannot hold the corridor.

#include <bitbudget/error.hpp>
#include <cmath>

#include "arithmetic.hpp"

namespace bitbudget::piecewise {

constexpr int kMostDegree = 16;
constexpr std::int64_t kMostSegments = 8192;

/// One polynomial. Without a degree, the least that holds.
Written write_single(const Curve& curve, std::optional<int> degree, Form form, const Site& site);
/// The same with its powers in one table, for a loop.
Written write_single_loop(const Curve& curve, std::optional<int> degree, const Site& site);

/// Equal segments, each with its own powers.
Written write_even(const Curve& curve, int degree, const Site& site);

/// The exponent of the coarsest step that is worth a try.
inline int coarsest_exponent(const Curve& curve) { return std::ilogb(curve.finest()) + 1; }

/// The least count of equal cells whose error, which falls with its power `order`, is at most 1.
std::int64_t least_cells(const Curve& curve, int order,
                         const std::function<double(std::int64_t)>& error);

/// Counts from the least upward: more cells leave room for coarser numbers. `attempt` says whether
/// a count gave the best design so far.
void try_cell_counts(const Curve& curve, std::int64_t least, int order,
                     const std::function<bool(std::int64_t)>& attempt);

/// The price of the code that finds a cell among so many.
double locating_price(const Curve& curve, const Grid& grid);

/// The rows of one cell.
Bands cell_rows(const Curve& curve, const Grid& grid, std::int64_t cell, int degree);

}  // namespace bitbudget::piecewise
