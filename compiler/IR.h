// Small things that everything which holds MLIR's IR needs: its text, its
// entry function, and the errors that MLIR reports about it.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"

#include <string>

namespace tosafuzz {

/// Neither runs the verifier.
std::string genericText(mlir::Operation *operation);
std::string customText(mlir::Operation *operation);

/// Reads text or bytecode, without verifying it. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> parseModule(mlir::MLIRContext &context,
                                              llvm::StringRef bytes);

inline llvm::StringRef nameOf(mlir::Operation *operation) {
  return operation->getName().getStringRef();
}

/// The function `@main` of a module, in whichever dialect, or null.
mlir::Operation *entryOf(mlir::Operation *module);

/// The line of a location, or 0.
unsigned lineOf(mlir::Location location);

/// While it lives, it keeps the context's first error and drops all other
/// diagnostics.
class FirstError : mlir::ScopedDiagnosticHandler {
public:
  explicit FirstError(mlir::MLIRContext &context);

  /// The operation that the message names, such as "tosa.add", or nothing.
  std::string op() const;

  std::string message;
  unsigned line = 0;
};

} // namespace tosafuzz
