bitbudget_add_test(optimizer)
target_include_directories(optimizer_test PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
add_dependencies(optimizer_test plugins)
