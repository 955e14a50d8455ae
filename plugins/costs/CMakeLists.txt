bitbudget_add_plugin(costs costs.cpp)
