cmake_minimum_required(VERSION 3.25)
project(my-fuzzer CXX)

find_package(tosafuzz REQUIRED)
add_executable(my-fuzzer Main.cpp SwapOperands.cpp)
target_link_libraries(my-fuzzer PRIVATE tosafuzz::tosafuzz)
