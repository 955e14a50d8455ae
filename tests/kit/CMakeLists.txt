bitbudget_add_test(kit)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/faulty)
bitbudget_add_plugin(faulty faulty/faulty.cpp)
target_link_libraries(faulty PRIVATE OpenMP::OpenMP_CXX)
add_dependencies(kit_test bitbudget faulty)

# The tests build the examples against the installed package. This only tells the lint their flags.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples PRIVATE bitbudget::core)
