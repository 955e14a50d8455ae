#pragma once

#include <dlfcn.h>

#include <bitbudget/comparison.hpp>
#include <bitbudget/error.hpp>
#include <cstdlib>

namespace bitbudget::app {

/// Null unless mpirun started this process. Throws InputError.
inline std::unique_ptr<Ranks> join_ranks() {
  std::unique_ptr<Ranks> ranks;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return ranks;
  // Open MPI's own modules look for its symbols globally.
  void* module = dlopen("libbitbudget-mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* join = module != nullptr ? dlsym(module, "bitbudget_join_ranks") : nullptr;
  if (join == nullptr) {
    throw InputError(
        std::string("mpirun needs a build with -DBITBUDGET_MPI=ON; or run without it: ") +
        dlerror());
  }
  reinterpret_cast<void (*)(std::unique_ptr<Ranks>&)>(join)(ranks);
  return ranks;
}

}  // namespace bitbudget::app
