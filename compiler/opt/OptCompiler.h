// The compiler behind `--opt`, and behind an adapter that runs passes. The
// user's program runs every pass, those that reach machine code included. The
// linked MLIR only prints its input and reads its output, and nothing that goes
// wrong there is charged to the user's.

#pragma once

#include "compiler/opt/PassProgram.h"

namespace tosafuzz {

/// Runs the passes in `options.spec.command`, and has the linked MLIR read and
/// run what it prints.
llvm::Expected<std::unique_ptr<Compiler>>
makeOptCompiler(const CompilerOptions &options);

/// The same for any program that runs passes.
std::unique_ptr<Compiler> compilerAround(std::unique_ptr<PassProgram> program,
                                         const CompilerOptions &options);

} // namespace tosafuzz
