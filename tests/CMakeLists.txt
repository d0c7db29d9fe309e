include(GoogleTest)

# Tests spend their time in the libraries, so their own code is not optimised.
add_compile_options(-O0)

file(GLOB helper_sources CONFIGURE_DEPENDS helpers/*.cpp)
add_library(tosafuzz-test-helpers STATIC ${helper_sources})
target_link_libraries(tosafuzz-test-helpers PUBLIC tosafuzz-tosa GTest::gtest)
tosafuzz_precompile(tosafuzz-test-helpers gtest/gtest.h)
set_source_files_properties(helpers/Paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\";MLIR_BIN=\"${LLVM_TOOLS_BINARY_DIR}\"")

# One program per folder: tests/tosa/*.cpp becomes build/bin/tosa-tests. The
# further arguments are the libraries that it tests.
function(tosafuzz_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE tosafuzz-test-helpers
    GTest::gtest_main)
  target_precompile_headers(${folder}-tests REUSE_FROM tosafuzz-test-helpers)
  list(TRANSFORM ARGN PREPEND tosafuzz-)
  target_link_libraries(${folder}-tests PRIVATE ${ARGN})
  gtest_discover_tests(${folder}-tests DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

tosafuzz_tests(support support)
tosafuzz_tests(tosa tosa)
tosafuzz_tests(passes passes)
tosafuzz_tests(corpus corpus)
tosafuzz_tests(generators generators)
tosafuzz_tests(compiler compiler generators)
tosafuzz_tests(oracles oracles generators)
tosafuzz_tests(triage triage)
tosafuzz_tests(reports reports)
tosafuzz_tests(fuzzers fuzzers)
# End-to-end tests, which run the programs as a user does.
tosafuzz_tests(commands corpus)
add_dependencies(commands-tests tosafuzz tosa-fuzzer)

set_property(SOURCE commands/InstallTest.cpp PROPERTY COMPILE_DEFINITIONS
  CMAKE_PROGRAM="${CMAKE_COMMAND}" CPACK_PROGRAM="${CMAKE_CPACK_COMMAND}"
  C_COMPILER="${CMAKE_C_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")

add_subdirectory(fuzz)

# InstallTest.cpp builds this example against an installation. It is compiled
# here too, so that it is linted.
add_library(own-pass-example OBJECT ../examples/own-pass/Main.cpp
  ../examples/own-pass/SwapOperands.cpp)
target_link_libraries(own-pass-example PRIVATE tosafuzz-tools)
add_subdirectory(planted)
