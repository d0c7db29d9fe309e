// What the reader does to a file's bytes before MLIR's parser sees them, and
// what it reads there because the parser drops it.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tosafuzz {

bool isBytecode(llvm::StringRef bytes);

/// The file as UTF-8 without a byte-order mark, with enumerations that are
/// spelled as strings respelled. Lines keep their numbers. The error says what
/// else the file is.
llvm::Expected<std::string> decodeText(llvm::StringRef bytes);

struct FilePart {
  llvm::StringRef text;
  unsigned firstLine = 1;
};

/// Splits at `// -----`, and leaves out the parts that hold only comments.
std::vector<FilePart> splitParts(llvm::StringRef text);

/// The line of `text`, from 1, on which brackets nest deeper than `limit`, or
/// 0.
unsigned lineNestedPast(llvm::StringRef text, unsigned limit);

/// Only its dialect can parse an operation in custom form. This writes those of
/// other dialects than the known ones in generic form, without their operands,
/// taking the types that close the statement for its results, as is the custom.
/// Lines keep their numbers, and a statement with TOSA inside is left alone.
std::string
withForeignOpsGeneric(llvm::StringRef text,
                      llvm::ArrayRef<llvm::StringRef> knownDialects);

/// The keys between `<{` and `}>` of an operation in generic form, whose text
/// starts with its name.
std::vector<llvm::StringRef> propertyNames(llvm::StringRef operation);

} // namespace tosafuzz
