# Finds MLIR and the other libraries, and says what to install when one is
# missing.

set(mlir_advice
  "On Debian install libmlir-22-dev, llvm-22-dev and mlir-22-tools (`./dev build` "
  "does). Elsewhere pass -DMLIR_DIR=<prefix>/lib/cmake/mlir. To test another "
  "version of MLIR, build against 22 and use `tosafuzz --opt`.")

if(MLIR_DIR AND NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  message(FATAL_ERROR "MLIR_DIR is ${MLIR_DIR}, which has no MLIRConfig.cmake. " ${mlir_advice})
endif()
find_package(MLIR QUIET CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "MLIR 22 was not found. " ${mlir_advice})
elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "${MLIR_DIR} is MLIR ${LLVM_PACKAGE_VERSION}, not 22. " ${mlir_advice})
elseif(NOT LLVM_ENABLE_RTTI)
  message(FATAL_ERROR "The MLIR in ${MLIR_DIR} has no RTTI, which tosafuzz needs. "
    "Build it with -DLLVM_ENABLE_RTTI=ON, or test it with --opt, which needs no link.")
endif()

# LLVM's Support library, from the shared libLLVM where MLIR itself uses that.
add_library(tosafuzz-llvm INTERFACE)
target_include_directories(tosafuzz-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(tosafuzz-llvm INTERFACE
  $<IF:$<BOOL:${LLVM_LINK_LLVM_DYLIB}>,LLVM,LLVMSupport>)

function(tosafuzz_require package debian_package)
  find_package(${package} QUIET CONFIG)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "${package} was not found. On Debian install ${debian_package}.")
  endif()
endfunction()

tosafuzz_require(nlohmann_json nlohmann-json3-dev)
tosafuzz_require(CLI11 libcli11-dev)
# Only its headers are used.
find_path(TOSAFUZZ_FLATBUFFERS flatbuffers/flatbuffers.h)
if(NOT TOSAFUZZ_FLATBUFFERS)
  message(FATAL_ERROR "FlatBuffers was not found. On Debian install libflatbuffers-dev.")
endif()
if(BUILD_TESTING)
  tosafuzz_require(GTest "libgtest-dev, or pass -DBUILD_TESTING=OFF")
endif()

# MLIR and the generators allocate at every step, and with mimalloc a campaign is
# faster. A sanitizer needs its own allocator.
if(NOT TOSAFUZZ_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(TOSAFUZZ_MIMALLOC mimalloc)
endif()
