cmake_minimum_required(VERSION 3.25)
project(tosafuzz VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Differential conformance fuzzer for MLIR's TOSA dialect")

option(TOSAFUZZ_SANITIZE "Build under AddressSanitizer and UBSan" OFF)
include(CTest)
include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)

# One library per folder. A test holds the includes to the same order.
function(tosafuzz_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(Fuzzer)?Main\\.cpp$|/preload/")
  add_library(tosafuzz-${folder} STATIC ${sources})
  target_include_directories(tosafuzz-${folder} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(tosafuzz-${folder} PUBLIC ${ARGN})
endfunction()

# Writes a row `{"name", "text"},` for each file that matches the pattern, for
# the folder's library to include.
function(tosafuzz_embed folder output pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(file ${files})
    cmake_path(GET file FILENAME name)
    string(REGEX REPLACE "\\.mustache$" "" name ${name})
    file(READ ${file} text)
    string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@rows@" @ONLY)
  target_include_directories(tosafuzz-${folder} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

set(tosafuzz_folders
  support tosa passes corpus generators compiler oracles triage reports fuzzers tools)
foreach(folder ${tosafuzz_folders})
  add_subdirectory(${folder})
endforeach()

tosafuzz_precompile(tosafuzz-support)
tosafuzz_precompile(tosafuzz-compiler ${tosafuzz_mlir_headers})
tosafuzz_precompile(tosafuzz-tools CLI/CLI.hpp)
foreach(folder tosa passes corpus generators oracles triage reports fuzzers)
  target_precompile_headers(tosafuzz-${folder} REUSE_FROM tosafuzz-support)
endforeach()

include(cmake/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
