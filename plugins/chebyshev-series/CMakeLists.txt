bitbudget_add_plugin(chebyshev-series decoder.cpp fit.cpp plugin.cpp series.cpp spectrum.cpp)
target_link_libraries(chebyshev-series PRIVATE Eigen3::Eigen)
