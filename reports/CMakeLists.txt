tosafuzz_library(reports tosafuzz-triage)

tosafuzz_embed(reports Templates.inc render/templates/*)

set_source_files_properties(repro/ReproScript.cpp repro/RunTest.cpp
  PROPERTIES COMPILE_DEFINITIONS "MLIR_BIN=\"${LLVM_TOOLS_BINARY_DIR}\"")

# The build tree holds the data where an installation does, and a link to the
# checkout's, which is used for as long as the checkout exists.
set(corpus ${PROJECT_SOURCE_DIR}/corpus)
set(data ${PROJECT_BINARY_DIR}/share/tosafuzz)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK ${corpus} ${data}/checkout SYMBOLIC)
add_custom_target(tosafuzz-data
  COMMAND ${CMAKE_COMMAND} -Dfrom=${corpus} -Dto=${data}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/CopyData.cmake
  VERBATIM)
add_dependencies(tosafuzz-reports tosafuzz-data)
install(DIRECTORY ${data}/regressions ${data}/seeds
  DESTINATION ${CMAKE_INSTALL_DATADIR}/tosafuzz)

if(BUILD_TESTING)
  add_test(NAME replay
    COMMAND tosafuzz replay --junit ${PROJECT_BINARY_DIR}/replay.xml)
endif()
