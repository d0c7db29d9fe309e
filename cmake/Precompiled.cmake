# Precompiled headers. Nearly half of a file's compile time would otherwise go to
# parsing these. Only other projects' headers belong here, since they never change.

# Gives the target the headers that most files include, and the further ones.
function(tosafuzz_precompile target)
  set(headers
    algorithm array bit cmath deque filesystem functional map memory numeric
    optional set string variant vector nlohmann/json.hpp
    llvm/ADT/ArrayRef.h llvm/ADT/BitVector.h llvm/ADT/STLExtras.h
    llvm/ADT/SetVector.h llvm/ADT/StringExtras.h llvm/ADT/StringMap.h
    llvm/ADT/StringSet.h llvm/Support/Error.h llvm/Support/FormatVariadic.h
    llvm/Support/raw_ostream.h ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

set(tosafuzz_mlir_headers
  mlir/Dialect/Arith/IR/Arith.h mlir/Dialect/Func/IR/FuncOps.h
  mlir/Dialect/Tosa/IR/TosaOps.h mlir/IR/BuiltinOps.h mlir/IR/PatternMatch.h
  mlir/Pass/Pass.h)
