bitbudget_add_plugin(classes classes.cpp reading.cpp split.cpp)
target_link_libraries(classes PRIVATE ${UTF8PROC_LIBRARY})
