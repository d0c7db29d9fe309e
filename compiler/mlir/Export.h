// From our own data to MLIR's IR. Operations are built by name and nothing is
// verified, so any program that passes checkStructure has its IR, legal or not.

#pragma once

#include "tosa/ir/Program.h"

#include "mlir/IR/BuiltinOps.h"

namespace tosafuzz {

/// The attributes that carry values on a function's arguments and results.
inline constexpr llvm::StringLiteral kInputAttribute = "tosafuzz.input";
inline constexpr llvm::StringLiteral kExpectedAttribute = "tosafuzz.expected";

struct ExportOptions {
  llvm::ArrayRef<Tensor> inputs;
  llvm::ArrayRef<Tensor> expected;
  /// Give each operation a location from which `nodeOf` finds its Node.
  bool locateNodes = false;
};

/// A module with the entry function `@main`.
mlir::OwningOpRef<mlir::ModuleOp>
exportProgram(mlir::MLIRContext &context, const Program &program,
              const ExportOptions &options = {});

/// With ExportOptions::locateNodes, the node that an operation stems from.
const Node *nodeOf(mlir::Operation *operation);

} // namespace tosafuzz
