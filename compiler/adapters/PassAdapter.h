// An adapter that runs MLIR's passes on text.

#pragma once

#include "compiler/adapters/Adapter.h"
#include "compiler/opt/PassProgram.h"

namespace tosafuzz {

/// Fails, naming the cause, unless the adapter prints an empty module again.
llvm::Expected<std::unique_ptr<PassProgram>>
passProgramOf(std::unique_ptr<Adapter> adapter, double timeoutSeconds);

} // namespace tosafuzz
