file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bitbudget ${sources})
target_compile_definitions(bitbudget PRIVATE BITBUDGET_VERSION="${PROJECT_VERSION}")
# Nothing here is worth optimizing, and the headers compile in half the time without it.
target_compile_options(bitbudget PRIVATE -O0)
target_link_libraries(bitbudget PRIVATE
  bitbudget::core Boost::program_options OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(bitbudget plugins)

if(BITBUDGET_MPI)
  # A module that is loaded under mpirun only, so that other runs do not pay for MPI's start-up.
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(bitbudget-mpi MODULE mpi/mpi_ranks.cpp)
  target_link_libraries(bitbudget-mpi PRIVATE bitbudget::core MPI::MPI_CXX)
  add_dependencies(bitbudget bitbudget-mpi)
  set_target_properties(bitbudget-mpi PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS bitbudget-mpi LIBRARY DESTINATION lib)
endif()
