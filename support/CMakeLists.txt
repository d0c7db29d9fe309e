tosafuzz_library(support tosafuzz-llvm $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# WarmProgram.cpp holds a copy of this library.
add_library(tosafuzz-preload MODULE process/preload/ForkAtMain.cpp)
target_include_directories(tosafuzz-preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tosafuzz-preload PRIVATE -fno-exceptions -fno-sanitize=all -fno-sanitize=fuzzer-no-link)
target_link_options(tosafuzz-preload PRIVATE -nostdlib++ -fno-sanitize=all)
set(preload ${CMAKE_CURRENT_BINARY_DIR}/libtosafuzz-preload.so)
set_source_files_properties(process/WarmProgram.cpp PROPERTIES
  COMPILE_DEFINITIONS "PRELOAD_LIBRARY=\"${preload}\"" OBJECT_DEPENDS ${preload})
