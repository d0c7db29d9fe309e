// Turns one function of a user's file into a Source. What cannot be imported is
// cut out: its results become further arguments, and its operands further
// results, so that the TOSA around it is still checked.

#pragma once

#include "compiler/mlir/reader/Reader.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace tosafuzz {

/// "model.mlir:12", or "model.mlir" where the line is not known.
std::string locationIn(llvm::StringRef file, unsigned line);

/// What to do with an operator whose types are no row of its table.
enum class UnusualRows : uint8_t { Keep, CutOut };

/// The function need not verify. Source::verifierError is left to the caller.
Source readFunction(mlir::Operation *function, llvm::StringRef file,
                    uint64_t seed, UnusualRows unusualRows = UnusualRows::Keep);

/// The function, and those that it calls directly or not.
std::vector<mlir::Operation *> withCallees(mlir::Operation *function);

} // namespace tosafuzz
