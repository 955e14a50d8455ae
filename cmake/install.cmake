# The library finds its plugins beside itself, and all other paths are relative too, so that an
# installed tree can be moved.
get_target_property(plugins plugins MANUALLY_ADDED_DEPENDENCIES)
set_target_properties(bitbudget PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(${plugins} PROPERTIES INSTALL_RPATH $ORIGIN/..)
install(TARGETS bitbudget DESTINATION bin)
install(TARGETS bitbudget_core EXPORT bitbudget-targets DESTINATION lib
  INCLUDES DESTINATION include)
install(TARGETS ${plugins} DESTINATION lib/bitbudget)
install(DIRECTORY core/include/ DESTINATION include)

# Data sets that were downloaded into scenarios/data stay behind.
install(DIRECTORY scenarios DESTINATION share/bitbudget
  FILES_MATCHING REGEX "\\.(toml|urdf)$|/(waveform|led_display)_[a-z]+\\.csv$")
install(DIRECTORY examples DESTINATION share/bitbudget USE_SOURCE_PERMISSIONS
  PATTERN build EXCLUDE PATTERN bitbudget-out EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/bitbudget)
install(FILES README.md LICENSE DESTINATION share/doc/bitbudget)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(bitbudget-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT bitbudget-targets NAMESPACE bitbudget:: DESTINATION lib/cmake/bitbudget)
install(FILES cmake/bitbudget-config.cmake cmake/bitbudget_add_plugin.cmake
  ${PROJECT_BINARY_DIR}/bitbudget-config-version.cmake DESTINATION lib/cmake/bitbudget)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The bitbudget authors")
set(CPACK_PACKAGE_DESCRIPTION "Fits a function or a classifier into little memory.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
include(CPack)
