// What a program must hold for a pass to have work to do.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz::stock {

/// One bit each.
enum Content : uint16_t {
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
};

unsigned contentOf(const Program &program);

} // namespace tosafuzz::stock
