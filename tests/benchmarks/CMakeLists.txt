# bitbudget_add_benchmark(NAME [LIBRARY...]) builds NAME_benchmark.cpp. scripts/benchmark runs it.
add_custom_target(benchmarks)
function(bitbudget_add_benchmark name)
  add_executable(${name}_benchmark ${name}_benchmark.cpp)
  # This comes after the tests' -O0, and so overrides it.
  target_compile_options(${name}_benchmark PRIVATE -O3)
  target_include_directories(${name}_benchmark PRIVATE ..)
  target_link_libraries(${name}_benchmark PRIVATE bitbudget::core fmt::fmt ${ARGN})
  set_target_properties(${name}_benchmark PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  add_dependencies(benchmarks ${name}_benchmark)
endfunction()

find_library(NLOPT_LIBRARY nlopt REQUIRED)

bitbudget_add_benchmark(balance ${NLOPT_LIBRARY})
bitbudget_add_benchmark(kohonen kohonen_training)
bitbudget_add_benchmark(estimates ${UNICORN_LIBRARY})
target_sources(estimates_benchmark PRIVATE ../support/compiled.cpp ../support/cortex_m4.cpp
  ../support/design_corpus.cpp ../support/fitting.cpp ../support/kernel_corpus.cpp
  ../support/random_kernel.cpp ../support/small_routine.cpp ../support/workspace.cpp)
add_dependencies(estimates_benchmark plugins)
target_include_directories(estimates_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_compile_definitions(estimates_benchmark PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

find_library(ARMADILLO_LIBRARY armadillo REQUIRED)
bitbudget_add_benchmark(em mixture_em OpenMP::OpenMP_CXX ${ARMADILLO_LIBRARY})
target_sources(em_benchmark PRIVATE em_armadillo.cpp ../support/workspace.cpp)
target_compile_definitions(em_benchmark PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
# Armadillo chooses no vector code at run time, so it gets the best for this processor.
set_source_files_properties(em_armadillo.cpp PROPERTIES
  COMPILE_OPTIONS "-march=native;-ffp-contract=fast;-DARMA_NO_DEBUG")

bitbudget_add_benchmark(arm Eigen3::Eigen ${KDL_LIBRARY} ${CMAKE_DL_LIBS})
target_sources(arm_benchmark PRIVATE ../support/compiled.cpp ../support/workspace.cpp)
target_compile_definitions(arm_benchmark PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(arm_benchmark plugins)
