# bitbudget_add_plugin(NAME SOURCE...) builds NAME.so, which bitbudget loads at run time.
function(bitbudget_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE bitbudget::core)
  # Fused multiply-adds would make designs depend on the processor.
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
