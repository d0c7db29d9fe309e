// The compilers behind `--adapter` and `--compiler`.

#pragma once

#include "compiler/Compiler.h"

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// `options.spec.command` is split into words as that of `--run` is.
llvm::Expected<std::unique_ptr<Compiler>>
makeAdapterCompiler(const CompilerOptions &options);

/// `options.spec.command` is a ShippedCompiler::name. If it is not installed,
/// the error says how to get it.
llvm::Expected<std::unique_ptr<Compiler>>
makeShippedCompiler(const CompilerOptions &options);

} // namespace tosafuzz
