bitbudget_add_plugin(spline-network spline_network.cpp error_bound.cpp)
