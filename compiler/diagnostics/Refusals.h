// Why MLIR refused a program or a pipeline, as far as its message tells.

#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace tosafuzz {

/// Whether the compiler has no operation, or no dialect, of a name in the text.
bool isAboutUnknownOperation(llvm::StringRef message);

/// Whether a pass cannot run on the operation that it is nested under.
bool isAboutAnchor(llvm::StringRef message);

/// Whether a diagnostic is one that MLIR generates from an operator's declared
/// type constraints and traits, which are the dialect's documentation.
bool citesDeclaration(llvm::StringRef message);

/// Whether a diagnostic comes from code that many operators share.
bool isFromSharedCheck(llvm::StringRef message);

/// Whether a diagnostic is about an operator, a type or a property that the
/// program does not know, or knows in another form.
bool isAboutSpelling(llvm::StringRef diagnostic);

bool isAboutTypes(llvm::StringRef message);

/// Whether a dialect conversion gave up on an operation.
bool isFailedLegalization(llvm::StringRef message);

/// Whether `--verify-roundtrip` is what failed.
bool isAboutRoundTrip(llvm::StringRef errors);

/// Whether the parser met the custom syntax of a dialect that it lacks.
bool isAboutForeignSyntax(llvm::StringRef message);
/// The operation whose custom syntax an error is about, or nothing.
llvm::StringRef customOperationIn(llvm::StringRef message);
/// Whether the parser met the zero points of TOSA before 1.0.
bool isAboutQuantizationAttribute(llvm::StringRef message);

/// The element types that `tosa-validate` says it found, when it refuses them.
std::vector<std::string> typesFoundIn(llvm::StringRef message);

} // namespace tosafuzz
