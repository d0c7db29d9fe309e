// Pass pipelines as text.

#pragma once

#include "passes/Pass.h"

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// Splits a pipeline in mlir-opt's syntax, with or without the outer
/// `builtin.module(...)`, into single passes as a Case holds them. It also
/// takes mlir-opt's flags: `--pass-pipeline=...`, or `--canonicalize --cse`.
llvm::Expected<Passes> splitPipeline(llvm::StringRef text);

/// The argument of mlir-opt's `--pass-pipeline`.
std::string joinPipeline(llvm::ArrayRef<Pass> passes);

} // namespace tosafuzz
