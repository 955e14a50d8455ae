add_subdirectory(em)
add_custom_target(mixture-transform DEPENDS mixture_em)
