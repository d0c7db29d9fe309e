// The short name by which reports and signatures know a rewrite pattern.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// "PointwiseConverter<AddOp>" for
/// "(anonymous namespace)::PointwiseConverter<mlir::tosa::AddOp>".
/// An operation's own `canonicalize` method has no class, and goes by `op`.
std::string shortPatternName(llvm::StringRef type, llvm::StringRef op = "");
bool isCanonicalizeMethod(llvm::StringRef type);

} // namespace tosafuzz
