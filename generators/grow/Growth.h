// Growing a program by one operator: choosing it, its row and its input, and
// drawing the further operands that every family's recipes need.

#pragma once

#include "generators/grow/Builder.h"
#include "tosa/spec/Operators.h"

namespace tosafuzz {

/// An operator on its way into the program. A recipe gives `node` its operands
/// and attributes, or answers false. The builder then evaluates it, so a recipe
/// only has to be right most of the time.
struct Draft {
  Node node;
  const Row &row;
  /// The value to work on, which has the row's type and a rank that fits.
  ValueId input;
  Shape shape;
  /// The attributes should make the operator do nothing.
  bool noOp = false;
};

/// What to grow. Whatever is left open is drawn.
struct Request {
  Op op;
  MaybeValue input;
  const Row *row = nullptr;
};

/// Whether there is a way to grow the operator at all.
bool isGenerated(Op op);
/// Whether the rows of the operator say what its input's type is.
bool hasTypedRows(Op op);
/// Whether the style, the options and the target have the row.
bool allowsRow(const Builder &b, Op op, const Row &row);
/// The type of the value that an operator of this row works on.
Element inputElement(Op op, const Row &row);
/// One of the allowed rows that `fits`, or null.
const Row *drawRow(Builder &b, Op op,
                   llvm::function_ref<bool(const Row &)> fits);
/// An operator that the style allows.
std::optional<Op> drawOp(Builder &b);

/// Adds the operator, and gives its first result.
MaybeValue grow(Builder &b, const Request &request);
/// Adds any operator that takes the value.
MaybeValue growFrom(Builder &b, ValueId input);
/// Adds about `count` operators, singly and in motifs.
void growOperators(Builder &b, unsigned count);

/// A fresh value that the operator can work on with this row.
ValueId freshInput(Builder &b, Op op, const Row &row);
/// A fresh value of any allowed type.
MaybeValue freshValue(Builder &b);
/// An earlier or a fresh value of just this type and shape, within the domain.
ValueId drawOperand(Builder &b, Element element, const Shape &shape,
                    const Domain &domain = {});
/// The same for the draft's next operand, which it appends.
ValueId addOperand(Builder &b, Draft &draft, const Shape &shape);
/// Appends a zero point of the type that the row has there.
void addZeroPoint(Builder &b, Draft &draft);
/// Sets a keyword, or one of the two NaN modes on floats.
void setKeyword(Node &node, Attr key, llvm::StringRef keyword);
void drawNanMode(Builder &b, Draft &draft);

/// Adds a node with just the given operands and attributes, if it is allowed.
MaybeValue emitPlain(Builder &b, Op op, ValueIds operands, Element result,
                     Attributes attrs = {});
/// The value as another type and shape, through casts and layout operators.
MaybeValue convert(Builder &b, ValueId value, Element element,
                   const Shape &shape);
/// The value, clamped into the domain if it is not within.
MaybeValue confine(Builder &b, ValueId value, const Domain &domain);

} // namespace tosafuzz
