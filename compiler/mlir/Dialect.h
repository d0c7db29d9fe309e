// The few types and attributes of the TOSA and Quant dialects that cannot be
// reached by name. They are here so that one file pays for those headers.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace mlir {
class Attribute;
class MLIRContext;
class Operation;
class Type;
} // namespace mlir

namespace tosafuzz {

bool isTosa(mlir::Operation *operation);

/// `!tosa.shape<rank>`, and back.
mlir::Type shapeType(mlir::MLIRContext *context, int rank);
std::optional<int> shapeRank(mlir::Type type);

/// The integer type, signless or unsigned, that stores a quantized type. Null
/// for other types.
mlir::Type storageType(mlir::Type type);

/// The enumerator with this keyword, or null. No two enumerations share one.
mlir::Attribute enumerator(mlir::MLIRContext *context, llvm::StringRef keyword);
/// The keyword of an enumerator; empty for other attributes.
llvm::StringRef keywordOf(mlir::Attribute attribute);

struct TargetNames {
  llvm::StringRef level;
  /// Profiles and extensions.
  std::vector<llvm::StringRef> features;
  bool isDraft = false;
};
/// The `tosa.target_env` around an operation.
std::optional<TargetNames> targetAround(mlir::Operation *operation);

} // namespace tosafuzz
