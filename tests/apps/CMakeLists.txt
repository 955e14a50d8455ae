bitbudget_add_test(apps)

# Faulty plugins, each in a folder of its own for --plugin-dir.
foreach(name throwing other_version)
  bitbudget_add_plugin(apps_${name} plugins/${name}.cpp)
  set_target_properties(apps_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_dependencies(apps_test apps_${name})
endforeach()
add_dependencies(apps_test bitbudget)
target_compile_definitions(apps_test PRIVATE BITBUDGET_MPI=$<BOOL:${BITBUDGET_MPI}>
  THROWING_PLUGIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/throwing")
