// A back end's adapter against that tool chain's own commands, started for each
// program.

#pragma once

#include "llvm/Support/Error.h"

namespace tosafuzz::bench {

/// Prints the programs per CPU second of both, on the same programs. `name` is
/// as for `--compiler`.
llvm::Error measureBackEnd(const std::string &name, llvm::StringRef scratch);

} // namespace tosafuzz::bench
