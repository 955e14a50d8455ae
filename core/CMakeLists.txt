file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(bitbudget_core SHARED ${sources})
add_library(bitbudget::core ALIAS bitbudget_core)
set_target_properties(bitbudget_core PROPERTIES OUTPUT_NAME bitbudget EXPORT_NAME core)
target_compile_features(bitbudget_core PUBLIC cxx_std_20)
target_include_directories(bitbudget_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
target_compile_definitions(bitbudget_core PRIVATE BOOST_DLL_USE_STD_FS EIGEN_DONT_PARALLELIZE)
target_link_libraries(bitbudget_core PRIVATE
  Boost::headers Eigen3::Eigen OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus ${MUPARSER_LIBRARY} ${CSV_LIBRARY} ${UTF8PROC_LIBRARY}
  ${CMAKE_DL_LIBS})
target_link_options(bitbudget_core PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# GCC 12 sees overlaps in `"text" + std::string` that are not there (its bug 105651).
target_compile_options(bitbudget_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
include(src/report/page.cmake)
