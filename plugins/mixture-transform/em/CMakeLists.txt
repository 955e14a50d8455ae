# The EM engine, which the plugin, its tests and its benchmark share.
add_library(mixture_em STATIC
  features.cpp information.cpp initial_mixture.cpp mixture.cpp scorer.cpp step.cpp)
target_include_directories(mixture_em PUBLIC ..)
target_link_libraries(mixture_em PUBLIC bitbudget::core)
# Lets loops with comparisons be vectorized. It changes no result.
target_compile_options(mixture_em PRIVATE -fno-trapping-math)
set_target_properties(mixture_em PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
