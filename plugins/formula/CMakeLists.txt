bitbudget_add_plugin(formula formula.cpp)
