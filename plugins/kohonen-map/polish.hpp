#pragma once

#include "problem_teacher.hpp"

namespace bitbudget::kohonen {

/// Makes each cell's largest error least, in the target's own measure. Centres must lie on the
/// lattice.
void polish(Map& map, const ProblemTeacher& teacher);

/// The largest error at the corners of the cells, and halfway between those.
double largest_error(const Map& map, const ProblemTeacher& teacher);

}  // namespace bitbudget::kohonen
