bitbudget_add_test(export)
