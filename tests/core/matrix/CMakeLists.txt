bitbudget_add_test(matrix)
