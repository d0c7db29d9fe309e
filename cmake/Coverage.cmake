# Makes the linker say where each function came from. The packaged archives have
# neither debug information nor file symbols, so a linker script gathers the
# code of each source file under test, and then the code of the user's own objects,
# behind marker symbols that compiler/coverage/Executable.cpp looks up.

function(tosafuzz_link_for_coverage target)
  set(script "SECTIONS {\n  .tosafuzz.text : {\n")
  set(libraries TosaDialect TosaTransforms TosaToArith TosaToLinalg TosaToMLProgram
    TosaToSCF TosaToTensor
    # Below TOSA. Their files are named with their library, as LinalgTransforms/Tiling.cpp.
    AffineTransforms AffineUtils ArithTransforms BufferizationTransforms LinalgTransforms
    MathTransforms MemRefTransforms SCFTransforms SCFUtils TensorTransforms
    VectorTransforms VectorToSCF)
  foreach(library ${libraries})
    get_target_property(type MLIR${library} TYPE)
    if(NOT type STREQUAL "STATIC_LIBRARY")
      continue()
    endif()
    get_target_property(archive MLIR${library} LOCATION)
    execute_process(COMMAND ${CMAKE_AR} t ${archive} OUTPUT_VARIABLE members
      OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" members "${members}")
    foreach(member ${members})
      cmake_path(GET member STEM LAST_ONLY source)
      if(NOT library MATCHES "^Tosa")
        string(PREPEND source "${library}/")
      endif()
      string(APPEND script "    \"tosafuzz.file.${source}\" = .;\n"
        "    *libMLIR${library}.a:${member}(.text .text.*)\n")
    endforeach()
  endforeach()

  # The user's code is whatever comes from neither MLIR, the system nor us.
  string(REGEX REPLACE "[^A-Za-z0-9_./-]" "?" llvm_folder "${LLVM_LIBRARY_DIR}")
  string(APPEND script "    \"tosafuzz.user\" = .;\n"
    "    *(EXCLUDE_FILE(${llvm_folder}/* /usr/lib* /lib* *libclang_rt* *crt*.o\n"
    "                   *libtosafuzz-*) .text*)\n"
    "    \"tosafuzz.end\" = .;\n  }\n} INSERT AFTER .text;\n")

  set(built ${PROJECT_BINARY_DIR}/coverage.ld)
  set(folder ${CMAKE_INSTALL_LIBDIR}/tosafuzz)
  file(CONFIGURE OUTPUT ${built} CONTENT "${script}" @ONLY)
  install(FILES ${built} DESTINATION ${folder})
  target_link_options(${target} INTERFACE
    "$<BUILD_INTERFACE:-T${built}>"
    "$<INSTALL_INTERFACE:-T$<INSTALL_PREFIX>/${folder}/coverage.ld>")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_DEPENDS
    "$<BUILD_INTERFACE:${built}>")
endfunction()
