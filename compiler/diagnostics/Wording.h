// What is the same in a compiler's complaints about different programs.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// A diagnostic's wording, without the numbers, types and names in it.
std::string wordingOf(llvm::StringRef diagnostic);

} // namespace tosafuzz
