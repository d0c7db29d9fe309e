// Diagnostics, paths and pipelines stay text in whatever they are pasted into.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// With a space for each control character but newline and tab, so that it
/// cannot steer a terminal.
std::string printable(llvm::StringRef text);

/// The same on one line, which is also safe in a comment.
std::string oneLine(llvm::StringRef text);

/// One word of a POSIX shell script, quoted if it needs to be.
std::string shellWord(llvm::StringRef text);

/// One word of a command that is printed for the user to paste. Control
/// characters are spelt out: $'a\033b'.
std::string commandArgument(llvm::StringRef text);

/// The same for a path. "-d" becomes "./-d", which is not taken for a flag.
std::string pathArgument(llvm::StringRef path);

/// Text that Markdown shows as it is, even in a table: plain, and as a code
/// span.
std::string markdownText(llvm::StringRef text);
std::string markdownCode(llvm::StringRef text);

/// Backticks that can open and close a code block around the text.
std::string markdownFence(llvm::StringRef text);

/// Text for an element or an attribute of HTML or XML.
std::string markupText(llvm::StringRef text);

} // namespace tosafuzz
