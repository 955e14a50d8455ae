file(GLOB sources CONFIGURE_DEPENDS *.cpp)
bitbudget_add_plugin(piecewise-polynomial ${sources})
target_link_libraries(piecewise-polynomial PRIVATE fmt::fmt)
