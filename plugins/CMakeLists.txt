# Each folder is one plugin, built on the public headers alone.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bitbudget)
add_compile_definitions(EIGEN_DONT_PARALLELIZE)
add_custom_target(plugins)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${name})
  add_dependencies(plugins ${name})
endforeach()
