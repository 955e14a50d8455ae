#include <bitbudget/parallel.hpp>
#include <exception>
#include <vector>

namespace bitbudget {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);  // Leaves the threads to the loops inside it.
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t index = 0; index < count; ++index) {
    try {
      body(index);
    } catch (...) {
      failures[index] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace bitbudget
