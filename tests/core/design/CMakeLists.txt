bitbudget_add_test(design)
