# MLIR's static archives rather than libMLIR.so, which is stripped: stack traces
# and coverage need the symbols. Each archive adds to every link and start-up,
# so these are only what TOSA programs meet on their way to machine code.
set(mlir_archives
  MLIRAsmParser MLIRBytecodeReader MLIRBytecodeWriter MLIRIR MLIRParser MLIRPass
  MLIRTransforms MLIRTransformUtils

  MLIRTosaDialect MLIRTosaTransforms MLIRTosaToArith MLIRTosaToLinalg
  MLIRTosaToMLProgram MLIRTosaToSCF MLIRTosaToTensor

  MLIRAffineTransforms MLIRArithTransforms MLIRArithValueBoundsOpInterfaceImpl
  MLIRBufferizationPipelines MLIRBufferizationTransforms
  MLIRControlFlowTransforms MLIRFuncInlinerExtension MLIRFuncTransforms
  MLIRIndexDialect MLIRLinalgTransforms MLIRMathTransforms MLIRMemRefTransforms
  MLIRMLProgramTransforms MLIRQuantDialect MLIRQuantTransforms MLIRSCFTransforms
  MLIRSparseTensorDialect
  MLIRTensorInferTypeOpInterfaceImpl MLIRTensorTilingInterfaceImpl
  MLIRTensorTransforms MLIRUBDialect MLIRVectorTransforms

  MLIRLinalgTransformOps MLIRSCFTransformOps MLIRTensorTransformOps
  MLIRTransformDialect MLIRTransformDialectTransforms MLIRVectorTransformOps

  MLIRControlFlowToSCF MLIRAffineToStandard MLIRArithToAPFloat MLIRArithToLLVM
  MLIRBufferizationToMemRef MLIRControlFlowToLLVM MLIRConvertToLLVMPass
  MLIRFuncToLLVM MLIRIndexToLLVM
  MLIRMathToFuncs MLIRMathToLibm MLIRMathToLLVM MLIRMemRefToLLVM
  MLIRReconcileUnrealizedCasts MLIRSCFToControlFlow MLIRTensorToLinalg
  MLIRUBToLLVM MLIRVectorToLLVMPass MLIRVectorToSCF

  MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
  MLIRTargetLLVMIRExport)

tosafuzz_library(compiler tosafuzz-passes)
tosafuzz_embed(compiler PythonModules.inc adapters/python/*.py)
install(FILES adapters/python/tosafuzz_adapter.py
  DESTINATION ${CMAKE_INSTALL_DATADIR}/tosafuzz/python)
target_link_libraries(tosafuzz-compiler PUBLIC ${mlir_archives})
if(TOSAFUZZ_MIMALLOC)
  # Only its malloc: its operator new aborts where the sandbox expects the
  # new-handler. A program that a user links chooses its own allocator.
  target_link_options(tosafuzz-compiler INTERFACE
    "$<BUILD_INTERFACE:LINKER:-lstdc++,${TOSAFUZZ_MIMALLOC}>")
endif()
target_include_directories(tosafuzz-compiler SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS})
set_source_files_properties(mlir/jit/Jit.cpp PROPERTIES COMPILE_DEFINITIONS
  "MLIR_LIBRARY_DIR=\"${LLVM_LIBRARY_DIR}\";MLIR_SOVERSION=\"${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}\"")

include(${PROJECT_SOURCE_DIR}/cmake/Coverage.cmake)
tosafuzz_link_for_coverage(tosafuzz-compiler)
