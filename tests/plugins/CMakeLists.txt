bitbudget_add_test(plugins mixture_em OpenMP::OpenMP_CXX)
add_dependencies(plugins_test plugins)
