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

/// Changes when the operation does, or its users, or what stands beside it. It
/// hashes addresses, so it means something only for the same IR in memory.
uint64_t fingerprintOf(mlir::Operation *operation);
uint64_t fingerprintOfAll(mlir::Operation *root);

/// A release build of MLIR lets a fold make a constant with too few or too many
/// elements, and reads past them later.
bool fitsItsType(mlir::DenseIntOrFPElementsAttr constant);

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
