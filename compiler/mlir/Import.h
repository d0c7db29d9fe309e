// From MLIR's IR to our own data. Errors say what is not supported.

#pragma once

#include "tosa/ir/Program.h"

namespace mlir {
class Attribute;
class Operation;
class Type;
} // namespace mlir

namespace tosafuzz {

/// An integer, float, index or quantized type.
std::optional<Element> importElement(mlir::Type type);

/// A tensor or `!tosa.shape` type.
llvm::Expected<Type> importType(mlir::Type type);

/// Dense elements, or a `dense_resource`.
llvm::Expected<Tensor> importTensor(mlir::Attribute attribute);

/// One operation without regions, as a program whose arguments are its operands
/// and whose results are its results.
llvm::Expected<Program> importOperation(mlir::Operation *operation);

/// `@main` of a module, with the functions that it calls and the variables.
llvm::Expected<Program> importModule(mlir::Operation *module);

} // namespace tosafuzz
