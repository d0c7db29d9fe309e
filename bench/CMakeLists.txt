add_executable(bench-speed SpeedMain.cpp BackEnd.cpp Baseline.cpp)
target_link_libraries(bench-speed PRIVATE tosafuzz-fuzzers)
target_compile_definitions(bench-speed PRIVATE
  MLIR_BIN="${LLVM_TOOLS_BINARY_DIR}" MLIR_LIB="${LLVM_LIBRARY_DIR}"
  TOSAFUZZ="$<TARGET_FILE:tosafuzz>")

add_executable(bench-model ModelMain.cpp MobileNet.cpp)
target_link_libraries(bench-model PRIVATE tosafuzz-fuzzers)
