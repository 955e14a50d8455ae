bitbudget_add_test(kernel)
