// Tries a user's pipeline on the compiler under test before any work is done.
// MLIR takes any word for an anchor and then runs nothing under it, so without
// this a misspelt pipeline would pass every program.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// The error names a pass, an option or an anchor that cannot work. A pass that
/// needs a function and is given none is nested under `func.func`. A pass that
/// fails or crashes here is no error, since that is for the oracles to judge.
llvm::Expected<Passes> probePipeline(Compiler &compiler, Passes passes);

} // namespace tosafuzz
