bitbudget_add_plugin(classes classes.cpp reading.cpp split.cpp)
