// Where the shipped compilers live: each in a Python environment of its own, in
// the user's cache.

#pragma once

#include "compiler/adapters/Shipped.h"

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// "~/.cache/tosafuzz/compilers/iree-opt-3.14.0", whether or not it exists.
std::string environmentOf(const ShippedCompiler &compiler);

bool isInstalled(const ShippedCompiler &compiler);
/// Does nothing if it is installed. An install that was cut off is done again.
llvm::Error install(const ShippedCompiler &compiler);

/// A folder with the files of python/, which are part of this executable.
llvm::Expected<std::string> pythonModulesFolder();

/// These are for a compiler that is installed. Each is empty if it has none.
std::string optProgramOf(const ShippedCompiler &compiler);
llvm::Expected<std::vector<std::string>>
adapterCommandOf(const ShippedCompiler &compiler);

} // namespace tosafuzz
