bitbudget_add_plugin(classes classes.cpp reading.cpp split.cpp)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
target_link_libraries(classes PRIVATE ${UTF8PROC_LIBRARY})
