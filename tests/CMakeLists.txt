find_package(doctest REQUIRED)
find_library(UNICORN_LIBRARY unicorn REQUIRED)
find_library(SIMAVR_LIBRARY simavr REQUIRED)
find_library(KDL_LIBRARY orocos-kdl REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC bitbudget::core doctest::doctest fmt::fmt
  ${UNICORN_LIBRARY} ${SIMAVR_LIBRARY})
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# Unoptimized tests build in half the time; the work that they check is done in the libraries.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# bitbudget_add_test(NAME [LIBRARY...]) builds the current folder's *_test.cpp into NAME_test.
function(bitbudget_add_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS core/*/CMakeLists.txt plugins/CMakeLists.txt apps/CMakeLists.txt
  kit/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
if(BITBUDGET_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
