# What `cmake --install` and `cpack` deliver: the programs, the manual, and a
# CMake package through which a user links passes of their own into the tool.
# The shipped corpora and the linker script are installed where they are made.

include(CMakePackageConfigHelpers)

set_target_properties(tosafuzz tosa-fuzzer PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tosafuzz tosa-fuzzer)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tosafuzz)
set(package_headers ${CMAKE_INSTALL_INCLUDEDIR}/tosafuzz)
list(TRANSFORM tosafuzz_folders PREPEND tosafuzz- OUTPUT_VARIABLE libraries)
set_target_properties(tosafuzz-tools PROPERTIES EXPORT_NAME tosafuzz)
target_compile_features(tosafuzz-tools INTERFACE cxx_std_17)
target_link_options(tosafuzz-tools INTERFACE
  "$<INSTALL_INTERFACE:-fuse-ld=lld;LINKER:--gc-sections>")
install(TARGETS ${libraries} tosafuzz-llvm EXPORT tosafuzz
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tosafuzz
  INCLUDES DESTINATION ${package_headers})
install(FILES tools/ToolMain.h DESTINATION ${package_headers}/tools)
install(EXPORT tosafuzz NAMESPACE tosafuzz:: FILE tosafuzzTargets.cmake
  DESTINATION ${package_folder})

set(package_data ${CMAKE_INSTALL_DATADIR}/tosafuzz)
configure_package_config_file(cmake/tosafuzzConfig.cmake.in tosafuzzConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS package_data
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(tosafuzzConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tosafuzzConfig.cmake
  ${PROJECT_BINARY_DIR}/tosafuzzConfigVersion.cmake
  DESTINATION ${package_folder})

# Nothing is stripped: coverage and stack traces read the program's own symbols.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tosafuzz developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Finds where a TOSA compiler disagrees with the TOSA specification, and
reduces each disagreement to a small bug report.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, libllvm22, libmlir-22")
if(TOSAFUZZ_MIMALLOC)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libmimalloc2.0")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mlir-22-tools)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "clang-22, lld-22, libclang-rt-22-dev, libmlir-22-dev, llvm-22-dev")
include(CPack)
