// Stand-ins for a user's compiler: scripts around the stock mlir-opt.

#pragma once

#include "tests/helpers/Paths.h"

namespace tosafuzz::testing {

/// Writes an executable shell script, in which `$opt` is the stock mlir-opt,
/// and returns its path. The name has a space and a quote in it.
std::string writeWrapper(const ScratchDir &dir, llvm::StringRef name,
                         llvm::StringRef body);

/// One that edits the output of any passes with a `sed` command.
std::string writeEditingWrapper(const ScratchDir &dir, llvm::StringRef name,
                                llvm::StringRef edit);

/// A `--run` command that runs `faults`, and then our own evaluator. There
/// `$program` is the file, and `has PATTERN` searches it.
std::string writeBackEnd(const ScratchDir &dir, llvm::StringRef name,
                         llvm::StringRef faults);

/// The mlir-opt of MLIR 21 in `$TOSAFUZZ_MLIR21_BIN`, or empty.
std::string mlir21Opt();
inline constexpr llvm::StringLiteral kNoMlir21 =
    "TOSAFUZZ_MLIR21_BIN does not name the bin folder of MLIR 21";

} // namespace tosafuzz::testing
