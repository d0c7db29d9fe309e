// An adapter that compiles and runs whole programs.

#pragma once

#include "compiler/adapters/Adapter.h"

namespace tosafuzz {

/// Fails, naming the cause, unless the adapter takes or declines a trivial
/// program.
llvm::Expected<std::unique_ptr<Compiler>>
backEndOf(std::unique_ptr<Adapter> adapter, const CompilerOptions &options);

} // namespace tosafuzz
