// Runs what the TOSA lowerings emit without compiling it, and notices undefined
// behaviour that machine code would hide.

#pragma once

#include "compiler/Compiler.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace tosafuzz {

struct Interpretation {
  /// Done, Undefined, Unsupported, or Hung for a loop that does not end.
  Status status = Status::Done;
  /// Unless Done, the cause, and the name of the operation.
  std::string message;
  std::string op;
  std::vector<Tensor> results;
};

/// Runs `@main` of a verified module. TOSA operators that are left in it are
/// computed by the reference evaluator's nominal implementation.
Interpretation interpret(mlir::Operation *module,
                         llvm::ArrayRef<Tensor> inputs);

} // namespace tosafuzz
