bitbudget_add_test(plugins mixture_em OpenMP::OpenMP_CXX Eigen3::Eigen ${KDL_LIBRARY})
add_dependencies(plugins_test plugins)
