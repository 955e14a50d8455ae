cmake_minimum_required(VERSION 3.25)
project(bitbudget VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "The smallest approximator for an error, as verified C")

option(BITBUDGET_TESTS "Build the tests" ON)
option(BITBUDGET_MPI "Let `compare` spread over the ranks of Open MPI" OFF)
option(BITBUDGET_BENCHMARKS "Build the benchmarks, which need the peers' libraries" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffp-contract=off -fno-math-errno)

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
include(cmake/bitbudget_add_plugin.cmake)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(apps)
include(cmake/install.cmake)
if(BITBUDGET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
