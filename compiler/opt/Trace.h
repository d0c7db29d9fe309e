// Which rewrite patterns the user's program applied, from its action log.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/opt/OptProgram.h"

namespace tosafuzz {

/// The pattern that a log of `--log-actions-to` breaks off in, if any.
std::optional<Rewrite> interruptedPattern(llvm::StringRef log);

/// Fills Compilation::texts and Compilation::rewrites by running the passes one
/// at a time, as far as they get. `text` and `passes` are in the program's
/// spelling, and the results in ours.
void trace(const OptProgram &program, std::string text,
           llvm::ArrayRef<Pass> passes, Compilation &compilation);

} // namespace tosafuzz
