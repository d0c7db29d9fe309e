// The shapes that values really have, where the declared types hide or misstate
// them.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz {

/// The true shape of every value, by ValueId, given the true shapes of the
/// program's arguments. Declared result shapes are ignored, so this gives the
/// new shapes after an edit of operands or attributes. Both branches and every
/// loop body are visited. The error is the broken rule.
llvm::Expected<std::vector<Shape>>
trueShapes(const Program &program, llvm::ArrayRef<Shape> argumentShapes);

/// Rewrites the declared shapes to the true ones. A hidden size or rank stays
/// hidden.
llvm::Error updateShapes(Program &program,
                         llvm::ArrayRef<Shape> argumentShapes);

} // namespace tosafuzz
