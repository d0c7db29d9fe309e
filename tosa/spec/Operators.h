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

/// Whether each element of the result depends only on the operands' elements at
/// the same position, after broadcasting.
inline bool isElementwise(Family family) {
  return family == Family::Unary || family == Family::Binary ||
         family == Family::Comparison || family == Family::Select ||
         family == Family::Conversion;
}

enum class Role : uint8_t {
  /// An ordinary tensor.
  Data,
  /// A zero point, shift, multiplier, table or pad value: constant unless the
  /// target has EXT-DYNAMIC.
  Parameter,
  /// A `!tosa.shape`.
  Shape,
};

/// What an operand's values stand for, where that restricts their type.
enum class Meaning : uint8_t {
  Other,
  /// The boolean of a `select` or a `cond_if`.
  Condition,
  /// The positions of a `gather` or a `scatter`.
  Indices,
  /// Must be 0 for most types.
  ZeroPoint,
  /// A `rescale`'s, whose type follows `scale32` rather than the row.
  Multiplier,
  /// It decides the shape of the result, so it is constant in every target.
  Count,
};

struct OperandInfo {
  /// The specification's name, for messages.
  llvm::StringRef name;
  Role role = Role::Data;
  Meaning meaning = Meaning::Other;
};

/// One combination of element types that an operator takes.
struct Row {
  /// One per operand, parameters and shapes included. A list has one entry.
  /// A rescale's multiplier is given as i32, and is i16 without `scale32`.
  /// Empty for the untyped rows of control flow.
  llvm::SmallVector<Element, 5> operands;
  Element result = Element::F32;
  /// The `acc_type` attribute, where the operator has one.
  std::optional<Element> accumulator;
  /// The target must have all the features of at least one of these sets.
  /// Empty for a row that only the dialect has.
  llvm::SmallVector<Features, 2> needs;
  /// The same for the draft of 1.1, where that differs.
  llvm::SmallVector<Features, 2> needsInDraft;
  /// Only the draft has it. The dialect of 1.0 does not either, so there it is
  /// illegal.
  bool isNew = false;

  llvm::ArrayRef<Features> needsIn(SpecVersion version) const {
    return version < kSpec1_1Draft || needsInDraft.empty() ? needs
                                                           : needsInDraft;
  }
  bool existsIn(SpecVersion version) const {
    return !isNew || version >= kSpec1_1Draft;
  }
  bool isBeyondSpec(SpecVersion version = kSpec1_0) const {
    return needsIn(version).empty();
  }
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

/// Whether no row of that version of the specification has the operator, or the
/// element type. In 1.0 that holds for `dim` and `tensor.cast`, and for i64,
/// f64 and the unsigned types.
bool isBeyondSpec(Op op, SpecVersion version = kSpec1_0);
bool isBeyondSpec(Element element, SpecVersion version = kSpec1_0);

/// Whether only the draft of 1.1 has the operator.
inline bool isNew(Op op) { return infoOf(op).rows.front().isNew; }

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
