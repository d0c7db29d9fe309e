// What a program must hold for a pass to have work to do.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz::stock {

/// One bit each.
enum Content : uint32_t {
  Anything = 1 << 0,
  Calls = 1 << 1,
  WhileLoops = 1 << 2,
  Structured = 1 << 3,
  Variables = 1 << 4,
  Named = 1 << 5,
  Transposes = 1 << 6,
  Decomposable = 1 << 7,
  TransposedConvolutions = 1 << 8,
  HiddenShapes = 1 << 9,
  ArithConstants = 1 << 10,
  ConstantOperators = 1 << 11,
  WideIntegers = 1 << 12,
  WideFloats = 1 << 13,
  UnsignedIntegers = 1 << 14,

  // What the program becomes below TOSA. From here on passes add and remove.
  Contractions = 1 << 15,
  Reductions = 1 << 16,
  MathOps = 1 << 17,
  NarrowFloats = 1 << 18,
  Integers = 1 << 19,
  Pads = 1 << 20,
  Packs = 1 << 21,
  ForLoops = 1 << 22,
  ForallLoops = 1 << 23,
  ParallelLoops = 1 << 24,
  AffineLoops = 1 << 25,
  Vectors = 1 << 26,
  Deallocations = 1 << 27,
  Branches = 1 << 28,
  LinalgOps = 1 << 29,
  LlvmOps = 1 << 30,

  /// Shapes that are computed, or that an operator takes in place of
  /// attributes. MLIR lowers neither before `canonicalize` has resolved them.
  UnresolvedShapes = 1U << 31,
};

/// What follows from the operator alone.
unsigned contentOf(Op op);
unsigned contentOf(const Program &program);
/// The same with what its standard lowering holds.
unsigned loweredContentOf(const Program &program);

} // namespace tosafuzz::stock
