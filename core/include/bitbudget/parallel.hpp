#pragma once

#include <cstddef>
#include <functional>

namespace bitbudget {

/// Runs body(0) to body(count - 1) in OpenMP's threads. Inside another such loop it runs in the
/// calling thread. If bodies throw, the exception of the lowest index is rethrown at the end.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace bitbudget
