bitbudget_add_test(report)
add_dependencies(report_test bitbudget)
