// Whole-file reads and writes whose errors name the file. They live in the
// lowest layer because every other layer needs them.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tosafuzz {

std::string joinPath(llvm::StringRef folder, llvm::StringRef name);

/// Reads a file, or standard input for "-".
llvm::Expected<std::string> readFile(llvm::StringRef path);

/// Creates the parent folders and replaces the file atomically, so that a
/// reader or a killed writer never leaves half of it. The temporary file's name
/// starts with a dot.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      bool executable = false);

/// The paths of a folder's entries, sorted, without those that start with a
/// dot.
llvm::Expected<std::vector<std::string>> listFolder(llvm::StringRef path);

} // namespace tosafuzz
