// The operators that a program can hold, and their names.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tosafuzz {

enum class Op : uint8_t {
  // Tensor operators.
  ArgMax,
  AvgPool2D,
  Conv2D,
  Conv3D,
  DepthwiseConv2D,
  FFT2D,
  MatMul,
  MaxPool2D,
  RFFT2D,
  TransposeConv2D,
  // Activations.
  Clamp,
  Erf,
  Sigmoid,
  Tanh,
  // Elementwise binary.
  Add,
  ArithmeticRightShift,
  BitwiseAnd,
  BitwiseOr,
  BitwiseXor,
  IntDiv,
  LogicalAnd,
  LogicalLeftShift,
  LogicalRightShift,
  LogicalOr,
  LogicalXor,
  Maximum,
  Minimum,
  Mul,
  Pow,
  Sub,
  Table,
  // Elementwise unary.
  Abs,
  BitwiseNot,
  Ceil,
  Clz,
  Cos,
  Exp,
  Floor,
  Log,
  LogicalNot,
  Negate,
  Reciprocal,
  Rsqrt,
  Sin,
  // Selection and comparison.
  Select,
  Equal,
  Greater,
  GreaterEqual,
  // Reductions.
  ReduceAll,
  ReduceAny,
  ReduceMax,
  ReduceMin,
  ReduceProduct,
  ReduceSum,
  // Data layout.
  Concat,
  Pad,
  Reshape,
  Reverse,
  Slice,
  Tile,
  Transpose,
  // Indexing, images and conversion.
  Gather,
  Scatter,
  Resize,
  Cast,
  Rescale,
  // Data.
  Const,
  Identity,
  ConstShape,
  // Control flow and state. VARIABLE is Program::variables.
  CondIf,
  WhileLoop,
  VariableRead,
  VariableWrite,
  // In the dialect, but not in TOSA 1.0.
  ApplyScale,
  Dim,
  AddShape,
  SubShape,
  MulShape,
  DivCeilShape,
  DivFloorShape,
  ModShape,
  MaxShape,
  MinShape,
  ConcatShape,
  SliceShape,
  Exp2Shape,
  Log2CeilShape,
  Log2FloorShape,
  // Only in the draft of TOSA 1.1, and not in the linked MLIR.
  AssertEqualShape,
  AvgPool2DAdaptive,
  MatMulT,
  MaxPool2DAdaptive,
  RowGather,
  // Operations of other dialects, which models and the output of passes hold.
  // A call has one region: the body of the function that it calls.
  Call,
  TensorCast,
  TensorCollapseShape,
  TensorExpandShape,
  TensorExtractSlice,
};

llvm::ArrayRef<Op> allOps();
/// "add" for tosa.add. Operators of other dialects keep their prefix.
llvm::StringRef nameOf(Op op);
/// Takes a name with or without "tosa.".
std::optional<Op> parseOp(llvm::StringRef name);

inline bool isConstant(Op op) {
  return op == Op::Const || op == Op::ConstShape;
}

} // namespace tosafuzz
