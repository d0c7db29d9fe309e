// Why MLIR refused a program or a pipeline, as far as its message tells.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace tosafuzz {

/// Whether the compiler has no operation, or no dialect, of a name in the text.
bool isAboutUnknownOperation(llvm::StringRef message);

/// Whether a pass cannot run on the operation that it is nested under.
bool isAboutAnchor(llvm::StringRef message);

} // namespace tosafuzz
