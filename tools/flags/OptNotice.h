// Tells the user of `--opt` what will go untested, before any work is done.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Lists, on standard error, the `tosa-*` passes of `options.spec.command` that
/// none of our pipelines holds. Does nothing for any other compiler.
void listUntestedPasses(const Compiler &compiler,
                        const CompilerOptions &options);

} // namespace tosafuzz
