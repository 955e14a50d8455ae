bitbudget_add_test(plugins)
add_dependencies(plugins_test plugins)
