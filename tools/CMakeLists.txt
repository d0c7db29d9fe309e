# The commands only parse flags and print, and CLI11 is slow to optimise.
add_compile_options(-O0)
tosafuzz_library(tools tosafuzz-fuzzers $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(tosafuzz-tools PRIVATE TOSAFUZZ_VERSION="${PROJECT_VERSION}")

add_executable(tosafuzz Main.cpp)
target_link_libraries(tosafuzz PRIVATE tosafuzz-tools)
