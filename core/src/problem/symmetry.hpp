#pragma once

#include <memory>

#include "problem/folded_frame.hpp"

namespace bitbudget {

/// The target's mirror symmetries, up to two per axis. Each frame folds the one before it.
std::vector<std::unique_ptr<FoldedFrame>> fold_symmetries(const FunctionFrame& plain);

}  // namespace bitbudget
