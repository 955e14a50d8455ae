find_package(console_bridge REQUIRED)
find_library(URDFDOM_MODEL_LIBRARY urdfdom_model REQUIRED)

bitbudget_add_plugin(arm arm.cpp branch.cpp chain.cpp dh.cpp solver.cpp urdf.cpp)
target_link_libraries(arm PRIVATE fmt::fmt ${URDFDOM_MODEL_LIBRARY} console_bridge::console_bridge)
