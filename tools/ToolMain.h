// The whole tool as a function, in the manner of MlirOptMain. A program that
// registers its own passes and then calls this has them under test in process.

#pragma once

#include <functional>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tosafuzz {

/// Runs the command line and returns the exit status. `extension` adds dialects
/// to each context that the tool makes.
int toolMain(
    int argc, char **argv,
    const std::function<void(mlir::DialectRegistry &)> &extension = {});

} // namespace tosafuzz
