// The small changes that the reducer tries. Each moves a case towards one
// standard form: fewer and smaller things, static f32 arguments, constant
// parameters, default attributes. An edit need not keep a case legal; the
// oracle turns away those that do not.

#pragma once

#include "triage/reduce/Subgraph.h"

#include <functional>

namespace tosafuzz {

/// Changes a copy of the case that it was listed for. False if it cannot.
using Edit = std::function<bool(Case &)>;
using Edits = std::vector<Edit>;

/// Drop results, operators, list operands and regions.
Edits structureEdits(const Case &testCase);
/// Replace an operator by its operand, by its value, or by the plainest
/// operator that takes its operand. They are for a compiler that shows no
/// steps, where only this can tell whether the operator matters.
Edits operatorEdits(const Case &testCase);
/// Make data an argument, parameters constant, and constants plain.
Edits formEdits(const Case &testCase);
/// Reveal hidden sizes and ranks.
Edits revealEdits(const Case &testCase);
/// Shrink sizes and ranks.
Edits sizeEdits(const Case &testCase);
/// Move attributes and shape operands towards their neutral values.
Edits attributeEdits(const Case &testCase);
/// Use a plainer element type, or the plainest operator of a family.
Edits typeEdits(const Case &testCase);
/// For cases that are never run: shrink while a fault stays, and use an
/// operator's plainer relative.
Edits staticEdits(const Case &testCase);
/// Make NaNs infinite, and infinities finite.
Edits infinityEdits(const Case &testCase);
/// Gives the float arguments, and constants that are not finite, the values 2,
/// 3, 4 and so on. Many operators leave 0 and 1 as they are.
Case withOrdinaryValues(Case testCase);
/// Make values zero or one.
Edits valueEdits(const Case &testCase);
/// Drop passes and their options, and widen the target.
Edits pipelineEdits(const Case &testCase);

// For the files that make edits.

/// The node at a position in the order of `walk`.
Node &nodeAt(Case &testCase, size_t position);
void forEachNode(const Case &testCase,
                 llvm::function_ref<void(size_t position, const Node &)> visit);

/// The tensor behind an argument or a constant, or null.
const Tensor *leafOf(const Case &testCase, ValueId id);
/// Replaces that tensor. The value's type follows, keeping hidden sizes hidden.
void setLeaf(Case &testCase, ValueId id, const Tensor &tensor);
/// Each argument and constant that is a tensor, not a shape.
std::vector<ValueId> leavesOf(const Case &testCase);

/// The case with one axis of a leaf cut to `length`, and with it as few other
/// axes as keep the program legal.
std::optional<Case> withSize(const Case &testCase, ValueId leaf, size_t axis,
                             int64_t length);

/// Carries an edit through to the declared shapes. False if that breaks a rule,
/// unless the case is the verifier's, which may be illegal.
bool followShapes(Case &testCase);

} // namespace tosafuzz
