// The passes of an `optimizer` case, which follow its lowering. They walk down
// from tensors to buffers to loops, and each is chosen for what the IR should
// hold by then.

#pragma once

#include "generators/Generator.h"

namespace tosafuzz {

Passes drawOptimizerPasses(const Program &program,
                           const GeneratorOptions &options, Random &random);

/// Keeps a start of the passes, and perhaps their end, and draws the rest anew.
Passes mutateOptimizerPasses(const Program &program,
                             llvm::ArrayRef<Pass> passes,
                             const GeneratorOptions &options, Random &random);

/// For `check`: a short pipeline for each pass that has work in the program.
std::vector<Passes> standardOptimizerPasses(const Program &program,
                                            const PassSet &available);

} // namespace tosafuzz
