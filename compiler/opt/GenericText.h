// Reads and edits the generic form as text. IR from another version of MLIR has
// to be looked at before it is parsed, because the linked parser refuses or
// silently drops what it does not know. The printer gives each operation a
// line of its own.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tosafuzz {

struct OperationText {
  /// "tosa.add".
  llvm::StringRef name;
  /// `<{...}>` and `{...}`, each with the space before it; or empty.
  llvm::StringRef properties;
  llvm::StringRef attributes;
  llvm::StringRef line;
};

/// The operations that open a line, in order.
std::vector<OperationText> scanOperations(llvm::StringRef text);

/// An entry of a dictionary. A unit attribute has no value.
struct Entry {
  llvm::StringRef key;
  llvm::StringRef value;
};

/// Takes OperationText::properties or OperationText::attributes.
llvm::SmallVector<Entry> entriesOf(llvm::StringRef dictionary);

/// Replaces each property and attribute by the text that `respell` gives for
/// it, or drops it if that is empty.
std::string respellEntries(
    llvm::StringRef text,
    llvm::function_ref<std::string(llvm::StringRef op, Entry)> respell);

/// "key = value".
std::string toString(Entry entry);

} // namespace tosafuzz
