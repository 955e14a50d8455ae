bitbudget_add_plugin(error-models plugin.cpp calibrated.cpp)
target_link_libraries(error-models PRIVATE Eigen3::Eigen)
