// Shrinks the IR that a pass below TOSA fails on. Reduction leaves the smallest
// TOSA program, but even that lowers to loops that the failure does not need.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Drops operations and loop headers from `text`, which is in custom syntax,
/// while `pass` crashes or leaves invalid IR in the same way. Gives nothing if
/// the pass alone does neither, or if all of the text is needed.
std::optional<std::string>
shrinkPassInput(Compiler &compiler, llvm::StringRef text, const Pass &pass);

} // namespace tosafuzz
