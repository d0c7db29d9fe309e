// Carries MLIR text between the linked MLIR and the user's `--opt`, whose
// version of the dialect may differ.

#pragma once

#include "compiler/mlir/reader/Reader.h"

namespace tosafuzz {

/// As readSources, but a part of the file that the linked MLIR cannot parse is
/// handed to `compiler.spec.command`, if there is one, and read in the generic
/// form that it prints.
std::vector<Source> readSourcesThrough(const CompilerOptions &compiler,
                                       llvm::StringRef bytes,
                                       llvm::StringRef name,
                                       const ReadOptions &options = {});

/// Generic text and passes, as one version of MLIR spells them.
struct Invocation {
  std::string text;
  Passes passes;
};

/// Respells what is written for the linked MLIR so that `compiler.spec.command`
/// takes it, for scripts and reports. Without an `--opt` it changes nothing.
Invocation respellFor(const CompilerOptions &compiler, Invocation ours);

} // namespace tosafuzz
