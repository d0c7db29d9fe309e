// Which rewrite patterns the user's program applied, from its action log.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/opt/OptProgram.h"

namespace tosafuzz {

/// The pattern that a log of `--log-actions-to` breaks off in, if any.
std::optional<Rewrite> interruptedPattern(llvm::StringRef log);

/// PassProgram::traceInto, by running the passes one at a time.
void trace(const OptProgram &program, std::string text,
           llvm::ArrayRef<Pass> passes, Compilation &compilation);

} // namespace tosafuzz
