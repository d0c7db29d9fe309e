# libFuzzer without its main: workers and tosa-fuzzer both call its driver.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
  OUTPUT_VARIABLE runtime_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-resource-dir
  OUTPUT_VARIABLE resource_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(TOSAFUZZ_LIBFUZZER
  NAMES clang_rt.fuzzer_no_main clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}
  HINTS ${runtime_dir} ${resource_dir}/lib/linux)
if(NOT TOSAFUZZ_LIBFUZZER)
  message(FATAL_ERROR "libFuzzer was not found. On Debian install libclang-rt-22-dev.")
endif()

tosafuzz_library(fuzzers tosafuzz-reports ${TOSAFUZZ_LIBFUZZER})

add_executable(tosa-fuzzer FuzzerMain.cpp)
target_link_libraries(tosa-fuzzer PRIVATE tosafuzz-fuzzers)
