// The short name by which reports and signatures know a rewrite pattern.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

/// "PointwiseConverter<AddOp>" for
/// "(anonymous namespace)::PointwiseConverter<mlir::tosa::AddOp>".
std::string shortPatternName(llvm::StringRef type);

} // namespace tosafuzz
