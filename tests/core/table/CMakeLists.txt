bitbudget_add_test(table)
