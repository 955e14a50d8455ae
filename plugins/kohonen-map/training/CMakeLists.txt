# The trainer, which the plugin and its benchmark share.
add_library(kohonen_training STATIC map.cpp train.cpp)
target_include_directories(kohonen_training PUBLIC ..)
target_link_libraries(kohonen_training PUBLIC bitbudget::core)
set_target_properties(kohonen_training PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
