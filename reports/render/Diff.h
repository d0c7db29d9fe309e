// Line diffs of the IR before and after a guilty step.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// The lines of a unified diff, each starting with ' ', '-' or '+'. Common
/// lines further than `context` from a change give way to a line "@@". Empty if
/// the texts have the same lines.
std::vector<std::string> diffLines(llvm::StringRef before,
                                   llvm::StringRef after, size_t context = 3);

} // namespace tosafuzz
