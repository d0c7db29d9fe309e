// The interpreter's entry point. It knows no operation.

#include "compiler/interpreter/Interpreter.h"

namespace tosafuzz {

Interpretation interpret(mlir::Operation *, llvm::ArrayRef<Tensor>) {
  return {Status::Unsupported, "unknown operation", "func.func"};
}

} // namespace tosafuzz
