# CLI11 is slow to optimise. Not -O0, though: the linker keeps the first copy of
# each inline function, so std::string would be unoptimised in all the program.
add_compile_options(-O1)
tosafuzz_library(tools tosafuzz-fuzzers $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(tosafuzz-tools PRIVATE TOSAFUZZ_VERSION="${PROJECT_VERSION}")

add_executable(tosafuzz Main.cpp)
target_link_libraries(tosafuzz PRIVATE tosafuzz-tools)
