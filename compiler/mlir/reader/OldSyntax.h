// What the TOSA dialect was before 1.0, so that an old file gets a message
// which says so. Operators are named without "tosa.".

#pragma once

#include "llvm/ADT/Twine.h"

namespace tosafuzz {

/// What became of an attribute, as in "it is now an operand"; or nothing.
llvm::StringRef fateOfAttribute(llvm::StringRef op, llvm::StringRef attribute);

/// What became of an operator, or nothing.
llvm::StringRef fateOfOperator(llvm::StringRef op);

/// Whether the operator took this many operands before 1.0, and no longer does.
bool isOldOperandCount(llvm::StringRef op, size_t count);

/// The message for a file in which `sign` was seen.
std::string oldSyntaxMessage(const llvm::Twine &sign);

} // namespace tosafuzz
