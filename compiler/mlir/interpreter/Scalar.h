// The meaning of the Arith, Math and Index operations on single values.

#pragma once

#include "tosa/ir/Format.h"

#include "llvm/Support/MathExtras.h"

namespace tosafuzz::interpreter {

/// A value of such a type is one word: an integer's bits, sign-extended, or the
/// bits of the double that equals a float.
struct ScalarType {
  unsigned width = 64;
  /// Set for a float.
  std::optional<Element> real;

  /// Wraps an integer, or rounds a double, to this type.
  int64_t narrow(int64_t word) const {
    if (!real)
      return llvm::SignExtend64(word, width);
    return std::bit_cast<int64_t>(
        formatOf(*real).round(std::bit_cast<double>(word)));
  }
  bool operator==(const ScalarType &) const = default;
};

/// The types and attributes of one operation.
struct ScalarForm {
  /// Of the first operand, and of the result.
  ScalarType in;
  ScalarType out;
  /// Numbered as arith.cmpi and arith.cmpf do.
  uint8_t predicate = 0;
  bool noSignedWrap = false;
  bool noUnsignedWrap = false;
  bool exact = false;
  bool noNaNs = false;
  bool noInfinities = false;
  bool doubleRound = false;
};

enum class Fault : uint8_t { None, Poison, DivisionByZero, DivisionOverflow };

/// A result that is yet to be narrowed to its type.
struct Computed {
  int64_t word = 0;
  Fault fault = Fault::None;
};

struct ScalarOperands {
  const ScalarForm &form;
  int64_t a, b, c;

  /// The first two as unsigned integers.
  uint64_t ua() const { return a & mask(); }
  uint64_t ub() const { return b & mask(); }
  /// All three as floats.
  double x() const { return std::bit_cast<double>(a); }
  double y() const { return std::bit_cast<double>(b); }
  double z() const { return std::bit_cast<double>(c); }

  uint64_t mask() const {
    return llvm::maskTrailingOnes<uint64_t>(form.in.width);
  }
};

using Compute = Computed (*)(const ScalarOperands &);

struct ScalarOp {
  llvm::StringLiteral name;
  Compute compute;
  /// For an operation with two results.
  Compute computeSecond = nullptr;
};

llvm::ArrayRef<ScalarOp> integerOps();
llvm::ArrayRef<ScalarOp> floatOps();

inline Computed poisonIf(bool condition, int64_t word) {
  return {word, condition ? Fault::Poison : Fault::None};
}

} // namespace tosafuzz::interpreter
