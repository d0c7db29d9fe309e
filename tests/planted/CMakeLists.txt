add_executable(tosafuzz-planted AlgebraBugs.cpp LayoutBugs.cpp LoweringBugs.cpp Main.cpp)
target_link_libraries(tosafuzz-planted PRIVATE tosafuzz-tools)

set(clamp_verifier _ZN4mlir4tosa7ClampOp6verifyEv)
target_link_options(tosafuzz-planted PRIVATE LINKER:--wrap=${clamp_verifier})
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS "CLAMP_VERIFIER=\"${clamp_verifier}\"")

add_dependencies(commands-tests tosafuzz-planted)
