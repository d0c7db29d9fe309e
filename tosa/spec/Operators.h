// What the specification and the dialect say about each operator, as data for
// the code that builds, edits and exports programs.

#pragma once

#include "tosa/ir/Attributes.h"
#include "tosa/ir/Op.h"
#include "tosa/spec/Target.h"

namespace tosafuzz {

enum class Family : uint8_t {
  Unary,
  Binary,
  Comparison,
  Select,
  Conversion,
  Reduction,
  Layout,
  Convolution,
  Pooling,
  MatMul,
  Fft,
  Indexing,
  Image,
  Data,
  Control,
  Variable,
  Shape,
  Foreign,
};

enum class Role : uint8_t {
  /// An ordinary tensor.
  Data,
  /// A zero point, shift, multiplier, table or pad value: constant unless the
  /// target has EXT-DYNAMIC.
  Parameter,
  /// A `!tosa.shape`.
  Shape,
};

struct OperandInfo {
  llvm::StringRef name;
  Role role = Role::Data;
};

/// One combination of element types that an operator takes.
struct Row {
  /// One per operand, parameters and shapes included; one in all for a list.
  /// A rescale's multiplier is given as i32, and is i16 without `scale32`.
  /// Empty for the untyped rows of control flow.
  llvm::SmallVector<Element, 5> operands;
  Element result = Element::F32;
  /// The `acc_type` attribute, where the operator has one.
  std::optional<Element> accumulator;
  /// The target must have all the features of at least one of these sets.
  /// Empty for a row that only the dialect has.
  llvm::SmallVector<Features, 2> needs;

  bool isBeyondSpec() const { return needs.empty(); }
  bool isIn(const Target &target) const;
};

struct OpInfo {
  Family family = Family::Data;
  std::vector<OperandInfo> operands;
  /// Whether the last operand stands for a list of any length.
  bool variadic = false;
  std::vector<Attr> attrs;
  /// The specification's rows first, then those beyond it.
  std::vector<Row> rows;
  /// How many results it has, or nothing for a list.
  std::optional<unsigned> results = 1;
  unsigned regions = 0;
};

const OpInfo &infoOf(Op op);

/// Whether a program may leave the attribute out.
inline bool isOptional(Attr attr) {
  return attr == Attr::NanMode || attr == Attr::LocalBound ||
         attr == Attr::Form;
}

/// The description of an operand by position, lists included.
const OperandInfo &operandInfo(Op op, size_t index);

/// "i8,i4->i32": the data operands' types, the result's, and any accumulator's.
std::string toString(Op op, const Row &row);

} // namespace tosafuzz
