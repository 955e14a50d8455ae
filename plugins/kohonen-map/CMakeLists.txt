add_subdirectory(training)
bitbudget_add_plugin(kohonen-map error_bound.cpp maps.cpp map_kernel.cpp plugin.cpp polish.cpp
  problem_teacher.cpp storage.cpp)
target_link_libraries(kohonen-map PRIVATE kohonen_training)
