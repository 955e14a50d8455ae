add_subdirectory(em)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
bitbudget_add_plugin(mixture-transform ${sources})
target_link_libraries(mixture-transform PRIVATE mixture_em fmt::fmt)
