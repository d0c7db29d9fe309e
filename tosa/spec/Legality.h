// Static legality and result types. Nothing here allocates a tensor, so it is
// safe on programs of any size, and on any program that passes checkStructure.

#pragma once

#include "tosa/ir/Program.h"
#include "tosa/spec/Operators.h"
#include "tosa/spec/Rule.h"

namespace tosafuzz {

enum class Conformance : uint8_t {
  Conforming,
  /// Legal, but needs types, operators or dynamic shapes that only the dialect
  /// has.
  BeyondSpec,
  Illegal,
};

struct Legality {
  Conformance conformance = Conformance::Conforming;
  /// For an illegal program, the first broken rule of each faulty operator.
  /// Never a REQUIRE.
  std::vector<Violation> violations;
  /// For a program beyond the specification, what takes it there.
  std::string reason;
  /// The REQUIREs that constants and shapes break whatever the inputs are. A
  /// compiler may accept or refuse such a program.
  std::vector<Violation> unpredictable;

  bool isLegal() const { return conformance != Conformance::Illegal; }
};

/// Checks every ERROR_IF, type row and level limit, as far as the declared
/// types and the constants decide them.
Legality checkProgram(const Program &program, const Target &target = {});

/// The row that a node's types select, or null.
const Row *rowOf(const Program &program, const Node &node);

/// The true shape of every value, by ValueId, given the true shapes of the
/// program's arguments. Declared result shapes are ignored, so an edit of
/// operands or attributes can be followed through. Both branches and every
/// loop body are visited. The error is the broken rule.
llvm::Expected<std::vector<Shape>>
trueShapes(const Program &program, llvm::ArrayRef<Shape> argumentShapes);

/// Rewrites the declared shapes to the true ones, keeping hidden what is
/// hidden.
llvm::Error updateShapes(Program &program,
                         llvm::ArrayRef<Shape> argumentShapes);

} // namespace tosafuzz
