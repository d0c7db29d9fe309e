// Diagnostics, paths and pipelines stay text in whatever they are pasted into.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// Without control characters, so safe in a comment or on a terminal.
std::string oneLine(llvm::StringRef text);

/// One word of a POSIX shell, quoted if it needs to be.
std::string shellWord(llvm::StringRef text);

/// Text that Markdown shows as it is, even in a table: plain, as a code span,
/// and as a code block.
std::string markdownText(llvm::StringRef text);
std::string markdownCode(llvm::StringRef text);
std::string markdownBlock(llvm::StringRef language, llvm::StringRef text);

/// Text for an element or an attribute of HTML or XML.
std::string markupText(llvm::StringRef text);

} // namespace tosafuzz
