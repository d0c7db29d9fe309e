// Changes to a finished program's declared types that leave its meaning alone:
// hidden sizes and ranks, and quantized element types.

#pragma once

#include "generators/Policy.h"

namespace tosafuzz {

void hideShapes(Program &program, const Hiding &hiding, Random &random);

/// Hides one size that is stated, or states one that is hidden.
void toggleOneSize(Case &testCase, Random &random);

/// States every rank, and with `sizes` every size.
void revealShapes(Case &testCase, bool sizes);

/// Gives each call the very types of the function that it calls.
void matchCalls(Program &program);

/// Whether the operator's data may have quantized types.
bool takesQuantized(Op op);

/// Gives quantized types to groups of values that must share one type, where
/// every operator that touches the group takes them.
void quantize(Program &program, Random &random);

/// The chance that a campaign wants the nodes of `after` that are unlike any of
/// `before`.
double keepChanceOfChange(const Program &before, const Case &after,
                          const GeneratorOptions &options);

} // namespace tosafuzz
