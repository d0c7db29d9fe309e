// Small edits of a case in place, at any depth. They may break a rule, which
// the Replay that follows repairs. Each answers whether it changed anything.

#pragma once

#include "generators/grow/Builder.h"

namespace tosafuzz {

/// Changes one element, or all, of an input or a constant.
bool editValues(Builder &b, Case &testCase);
/// Changes a flag, a keyword, an axis, a bound or an entry of a list or shape.
bool editAttribute(Builder &b, Case &testCase);
/// Changes how a constant is written, or turns it into an argument or back.
bool editForm(Builder &b, Case &testCase);
/// Changes a size or the element type of all the leaves that have it.
bool editLeafTypes(Builder &b, Case &testCase);
/// Swaps two operands, or points one at another value of its type.
bool editOperands(Builder &b, Case &testCase);

} // namespace tosafuzz
