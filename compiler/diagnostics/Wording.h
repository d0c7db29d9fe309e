// What is the same in a compiler's complaints about different programs.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// A diagnostic's wording, without the numbers, types and names in it.
std::string wordingOf(llvm::StringRef diagnostic);

/// What a dying compiler said, without paths, places, numbers, types and the
/// names of operators. Empty if the message only says how the process ended.
std::string gistOf(llvm::StringRef message);

/// Whether a diagnostic comes from the verifier of one of TOSA's operators.
bool isFromTosaVerifier(llvm::StringRef diagnostic);

} // namespace tosafuzz
