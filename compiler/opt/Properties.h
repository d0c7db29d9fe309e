// Notices properties that the linked MLIR would drop without a word, and with
// them the meaning of another version's IR.

#pragma once

#include "compiler/Compiler.h"

#include "llvm/ADT/StringSet.h"

namespace tosafuzz {

class PropertyChecker {
public:
  /// Names a property in generic text that does not survive being parsed and
  /// printed by `linked`. Each is tried only until it has once survived.
  std::optional<std::string> whyUnknown(Compiler &linked, llvm::StringRef text);

private:
  llvm::StringSet<> known;
};

} // namespace tosafuzz
