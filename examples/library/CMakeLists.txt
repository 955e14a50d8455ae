cmake_minimum_required(VERSION 3.25)
project(fit_cube CXX)
find_package(bitbudget REQUIRED)

add_executable(fit_cube fit_cube.cpp)
target_link_libraries(fit_cube PRIVATE bitbudget::core)
