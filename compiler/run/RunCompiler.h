// The compiler behind `--run`: a command that takes a program and its inputs
// and gives results, with nothing to see in between.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Runs `options.spec.command` with one more argument, a folder. That holds
/// `program.mlir` and `input-0.npy` and so on, and the command adds
/// `result-0.npy` and so on.
llvm::Expected<std::unique_ptr<Compiler>>
makeRunCompiler(const CompilerOptions &options);

/// The exit status with which a `--run` command declines a program.
inline constexpr int kRunUnsupported = 77;

/// The words of a `--run` command. Quotes and backslashes work as in a shell,
/// but nothing is expanded. The name of an existing file is one word.
std::vector<std::string> runCommandWords(llvm::StringRef command);

} // namespace tosafuzz
