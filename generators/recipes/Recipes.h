// How each family of operators is generated, one file per family.

#pragma once

#include "generators/grow/Growth.h"

namespace tosafuzz {

// Elementwise.cpp
bool draftUnary(Builder &b, Draft &draft);
bool draftClamp(Builder &b, Draft &draft);
bool draftBinary(Builder &b, Draft &draft);
bool draftSelect(Builder &b, Draft &draft);
bool draftTable(Builder &b, Draft &draft);

// Scaling.cpp
bool draftRescale(Builder &b, Draft &draft);
bool draftApplyScale(Builder &b, Draft &draft);

// Layout.cpp
bool draftAlongAxis(Builder &b, Draft &draft);
bool draftConcat(Builder &b, Draft &draft);
bool draftPad(Builder &b, Draft &draft);
bool draftReshape(Builder &b, Draft &draft);
bool draftSlice(Builder &b, Draft &draft);
bool draftTile(Builder &b, Draft &draft);
bool draftTranspose(Builder &b, Draft &draft);
/// A shape of the given rank that holds `count` elements.
Shape factorize(int64_t count, int64_t rank, Random &random);

// Windows.cpp
bool draftConvolution(Builder &b, Draft &draft);
bool draftPool(Builder &b, Draft &draft);
bool draftResize(Builder &b, Draft &draft);

// Batched.cpp
bool draftMatMul(Builder &b, Draft &draft);
bool draftFft(Builder &b, Draft &draft);
bool draftGather(Builder &b, Draft &draft);
bool draftScatter(Builder &b, Draft &draft);

// ShapeValues.cpp
/// A `!tosa.shape` with these entries: a constant, or an expression.
ValueId shapeOperand(Builder &b, const Shape &entries);
MaybeValue growShapeOperator(Builder &b, Op op, ValueId input);

// Control.cpp
MaybeValue growCondIf(Builder &b, Op op, ValueId input);
MaybeValue growWhileLoop(Builder &b, Op op, ValueId input);
MaybeValue growCall(Builder &b, Op op, ValueId input);
MaybeValue growVariable(Builder &b, Op op, ValueId input);

// Motifs.cpp
/// Adds a few operators in an arrangement that rewrites look for.
MaybeValue growMotif(Builder &b);

// Networks.cpp
/// Adds a piece of a real network, such as a residual block.
MaybeValue growNetwork(Builder &b);

} // namespace tosafuzz
