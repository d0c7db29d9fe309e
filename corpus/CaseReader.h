// Reads a stored Case, in either of the forms of CaseFormat.h.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

/// Whether the bytes start as either form does.
bool looksLikeCase(llvm::StringRef bytes);

/// Reads either form. The program that it returns passes checkStructure.
llvm::Expected<Case> parseCase(llvm::StringRef bytes);
llvm::Expected<Case> readCase(llvm::StringRef path);

} // namespace tosafuzz
