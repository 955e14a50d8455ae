include(${CMAKE_CURRENT_LIST_DIR}/bitbudget-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/bitbudget_add_plugin.cmake)
