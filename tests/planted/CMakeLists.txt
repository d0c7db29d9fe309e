add_executable(tosafuzz-planted AlgebraBugs.cpp LayoutBugs.cpp LoweringBugs.cpp Main.cpp
  PairedBugs.cpp RareValueBugs.cpp SizeBugs.cpp)
target_link_libraries(tosafuzz-planted PRIVATE tosafuzz-tools)
tosafuzz_precompile(tosafuzz-planted ${tosafuzz_mlir_headers}
  mlir/Dialect/Linalg/IR/Linalg.h)

set(mlir_verify _ZN4mlir6verifyEPNS_9OperationEb)
target_link_options(tosafuzz-planted PRIVATE LINKER:--wrap=${mlir_verify})
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS "MLIR_VERIFY=\"${mlir_verify}\"")

add_dependencies(commands-tests tosafuzz-planted)
