// The dialects and passes of the linked MLIR: those that a TOSA program meets
// on its way to machine code.

#pragma once

#include <functional>
#include <memory>

namespace mlir {
class DialectRegistry;
class MLIRContext;
} // namespace mlir

namespace tosafuzz {

/// A single-threaded context that loads dialects as they are needed.
std::unique_ptr<mlir::MLIRContext>
makeContext(const std::function<void(mlir::DialectRegistry &)> &extension = {});

/// With only the dialects that a Program has. Each run of the canonicalizer
/// sorts the patterns of all loaded dialects, which takes longer than applying
/// them.
std::unique_ptr<mlir::MLIRContext> makeTosaContext();

/// Makes the stock passes known by name. Further calls do nothing.
void registerPasses();

} // namespace tosafuzz
