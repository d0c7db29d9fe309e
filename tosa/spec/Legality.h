// Whether a program is legal. Nothing here allocates a large tensor, so
// it is safe on any program that passes checkStructure, whatever its sizes.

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

/// One way in which a program uses what the dialect has and the specification
/// has not.
struct Departure {
  enum class Kind : uint8_t {
    /// A `?` in a type.
    HiddenSize,
    /// An unranked type.
    HiddenRank,
    QuantizedType,
    Encoding,
    /// A type that no row has, such as i64.
    ElementType,
    /// A row that only the dialect has, such as `add` on i8.
    TypeRow,
    /// An operator that only the dialect has, such as `dim`.
    Operator,
    /// An operation of another dialect, `arith.constant` included.
    OtherDialect,
    /// A size of -1 in the shape operand of a `reshape` or a `slice`.
    InferredSize,
    /// An i4 of -8.
    ValueRange,
    /// A region that uses a value from outside it.
    OuterValue,
  };
  Kind kind = Kind::HiddenSize;
  /// The operator that has the operand, result or row. Empty for a variable's
  /// declaration and for an argument of the program.
  std::optional<Op> op;

  bool operator==(const Departure &) const = default;
};

/// "hidden-size", "inferred-size".
llvm::StringRef nameOf(Departure::Kind kind);

struct Legality {
  Conformance conformance = Conformance::Conforming;
  /// For an illegal program, the first broken rule of each faulty operator: an
  /// ERROR_IF, a type rule or a LEVEL_CHECK, but never a REQUIRE.
  std::vector<Violation> violations;
  /// For a program beyond the specification, the first departure in words.
  std::string reason;
  /// The REQUIREs that constants and shapes break whatever the inputs are, in
  /// legal and illegal programs alike. A compiler may accept or refuse such a
  /// program, whatever else is broken.
  std::vector<Violation> unpredictable;
  /// The first failed LEVEL_CHECK of each operator, even where another rule
  /// stands for the operator in `violations`. To the specification these too
  /// make the program unpredictable rather than an error.
  std::vector<Violation> overLevel;
  /// Each distinct one, in the program's order.
  std::vector<Departure> departures;

  bool isLegal() const { return conformance != Conformance::Illegal; }
  /// A broken REQUIRE, or else a failed LEVEL_CHECK, or null.
  const Violation *whyUnpredictable() const {
    if (!unpredictable.empty())
      return &unpredictable.front();
    return overLevel.empty() ? nullptr : &overLevel.front();
  }
};

/// Checks every ERROR_IF, type row and level limit, as far as the declared
/// types and the constants decide them.
Legality checkProgram(const Program &program, const Target &target);
/// For a program whose target is not known: every feature of 1.0, or of the
/// draft if the program has a row that is new there.
Target defaultTargetOf(const Program &program, Level level = Level::EightK);
inline Legality checkProgram(const Program &program) {
  return checkProgram(program, defaultTargetOf(program));
}

/// The row that a node's types select, or null.
const Row *rowOf(const Program &program, const Node &node);

} // namespace tosafuzz
