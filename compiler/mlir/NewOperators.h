// The operators of TOSA 1.1 that the linked MLIR lacks. It gets them as bare
// operations, with no verifier, fold or lowering, so that it can still print
// them for another compiler and read what that gives back.

#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tosafuzz {

void registerNewOperators(mlir::DialectRegistry &registry);

} // namespace tosafuzz
