file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bitbudget ${sources})
target_compile_definitions(bitbudget PRIVATE BITBUDGET_VERSION="${PROJECT_VERSION}")
# Nothing here is worth optimizing, and the headers compile in half the time without it.
target_compile_options(bitbudget PRIVATE -O0)
target_link_libraries(bitbudget PRIVATE
  bitbudget::core Boost::program_options OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(bitbudget plugins)
