cmake_minimum_required(VERSION 3.25)
project(my_plugins CXX)
find_package(bitbudget REQUIRED)

bitbudget_add_plugin(lines lines.cpp)
bitbudget_add_plugin(block-ram block_ram.cpp)
bitbudget_add_plugin(kepler kepler.cpp)
bitbudget_add_plugin(square-law square_law.cpp)
