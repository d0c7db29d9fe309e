// Affine maps on the values of a run.

#pragma once

#include "compiler/mlir/interpreter/Machine.h"

#include "mlir/IR/AffineMap.h"

namespace tosafuzz::interpreter {

/// The map's results, or nothing once the run has stopped.
std::optional<Shape> applyMap(Machine &machine, mlir::Operation *op,
                              mlir::AffineMap map, mlir::ValueRange operands);

} // namespace tosafuzz::interpreter
