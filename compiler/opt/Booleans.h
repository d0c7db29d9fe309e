// A large boolean constant is printed as hexadecimal bytes. MLIR 22 packs eight
// elements into each byte, and later versions give each element its own.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// Each leaves a constant alone that is in the wanted form already.
std::string packBooleans(llvm::StringRef text);
std::string unpackBooleans(llvm::StringRef text);

} // namespace tosafuzz
