bitbudget_add_plugin(samples curve.cpp grid.cpp nearest.cpp plugin.cpp rows.cpp sampled.cpp
                     scatter.cpp slips.cpp)
target_link_libraries(samples PRIVATE fmt::fmt Eigen3::Eigen)
