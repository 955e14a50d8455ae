bitbudget_add_test(balance)
