// Pass pipelines as text.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// Splits a pipeline in mlir-opt's syntax, with or without the outer
/// `builtin.module(...)`, into single passes as a Case holds them.
llvm::Expected<std::vector<std::string>> splitPipeline(llvm::StringRef text);

/// The argument of mlir-opt's `--pass-pipeline`.
std::string joinPipeline(llvm::ArrayRef<std::string> passes);

/// "tosa-to-arith" for "func.func(tosa-to-arith{use-32-bit=true})".
llvm::StringRef passName(llvm::StringRef pass);

/// The options of a pass, such as "use-32-bit=true".
std::vector<std::string> passOptions(llvm::StringRef pass);

/// The same pass with other options.
std::string withOptions(llvm::StringRef pass,
                        llvm::ArrayRef<std::string> options);

} // namespace tosafuzz
