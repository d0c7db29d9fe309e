// The linked MLIR as a Compiler.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Its jobs run in a sandbox.
std::unique_ptr<Compiler> makeLinkedCompiler(const CompilerOptions &options);

} // namespace tosafuzz
