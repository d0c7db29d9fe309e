#include "tosa/ir/Op.h"

#include "support/Enums.h"
#include "tosa/ir/KeyedTable.h"

#include "llvm/ADT/StringMap.h"

namespace tosafuzz {
namespace {

struct OpName {
  Op key;
  llvm::StringLiteral name;
};

constexpr OpName kNames[] = {
    {Op::ArgMax, "argmax"},
    {Op::AvgPool2D, "avg_pool2d"},
    {Op::Conv2D, "conv2d"},
    {Op::Conv3D, "conv3d"},
    {Op::DepthwiseConv2D, "depthwise_conv2d"},
    {Op::FFT2D, "fft2d"},
    {Op::MatMul, "matmul"},
    {Op::MaxPool2D, "max_pool2d"},
    {Op::RFFT2D, "rfft2d"},
    {Op::TransposeConv2D, "transpose_conv2d"},
    {Op::Clamp, "clamp"},
    {Op::Erf, "erf"},
    {Op::Sigmoid, "sigmoid"},
    {Op::Tanh, "tanh"},
    {Op::Add, "add"},
    {Op::ArithmeticRightShift, "arithmetic_right_shift"},
    {Op::BitwiseAnd, "bitwise_and"},
    {Op::BitwiseOr, "bitwise_or"},
    {Op::BitwiseXor, "bitwise_xor"},
    {Op::IntDiv, "intdiv"},
    {Op::LogicalAnd, "logical_and"},
    {Op::LogicalLeftShift, "logical_left_shift"},
    {Op::LogicalRightShift, "logical_right_shift"},
    {Op::LogicalOr, "logical_or"},
    {Op::LogicalXor, "logical_xor"},
    {Op::Maximum, "maximum"},
    {Op::Minimum, "minimum"},
    {Op::Mul, "mul"},
    {Op::Pow, "pow"},
    {Op::Sub, "sub"},
    {Op::Table, "table"},
    {Op::Abs, "abs"},
    {Op::BitwiseNot, "bitwise_not"},
    {Op::Ceil, "ceil"},
    {Op::Clz, "clz"},
    {Op::Cos, "cos"},
    {Op::Exp, "exp"},
    {Op::Floor, "floor"},
    {Op::Log, "log"},
    {Op::LogicalNot, "logical_not"},
    {Op::Negate, "negate"},
    {Op::Reciprocal, "reciprocal"},
    {Op::Rsqrt, "rsqrt"},
    {Op::Sin, "sin"},
    {Op::Select, "select"},
    {Op::Equal, "equal"},
    {Op::Greater, "greater"},
    {Op::GreaterEqual, "greater_equal"},
    {Op::ReduceAll, "reduce_all"},
    {Op::ReduceAny, "reduce_any"},
    {Op::ReduceMax, "reduce_max"},
    {Op::ReduceMin, "reduce_min"},
    {Op::ReduceProduct, "reduce_product"},
    {Op::ReduceSum, "reduce_sum"},
    {Op::Concat, "concat"},
    {Op::Pad, "pad"},
    {Op::Reshape, "reshape"},
    {Op::Reverse, "reverse"},
    {Op::Slice, "slice"},
    {Op::Tile, "tile"},
    {Op::Transpose, "transpose"},
    {Op::Gather, "gather"},
    {Op::Scatter, "scatter"},
    {Op::Resize, "resize"},
    {Op::Cast, "cast"},
    {Op::Rescale, "rescale"},
    {Op::Const, "const"},
    {Op::Identity, "identity"},
    {Op::ConstShape, "const_shape"},
    {Op::CondIf, "cond_if"},
    {Op::WhileLoop, "while_loop"},
    {Op::VariableRead, "variable_read"},
    {Op::VariableWrite, "variable_write"},
    {Op::ApplyScale, "apply_scale"},
    {Op::Dim, "dim"},
    {Op::AddShape, "add_shape"},
    {Op::SubShape, "sub_shape"},
    {Op::MulShape, "mul_shape"},
    {Op::DivCeilShape, "div_ceil_shape"},
    {Op::DivFloorShape, "div_floor_shape"},
    {Op::ModShape, "mod_shape"},
    {Op::MaxShape, "max_shape"},
    {Op::MinShape, "min_shape"},
    {Op::ConcatShape, "concat_shape"},
    {Op::SliceShape, "slice_shape"},
    {Op::Exp2Shape, "exp2_shape"},
    {Op::Log2CeilShape, "log2_ceil_shape"},
    {Op::Log2FloorShape, "log2_floor_shape"},
    {Op::AssertEqualShape, "assert_equal_shape"},
    {Op::AvgPool2DAdaptive, "avg_pool2d_adaptive"},
    {Op::MatMulT, "matmul_t"},
    {Op::MaxPool2DAdaptive, "max_pool2d_adaptive"},
    {Op::RowGather, "row_gather"},
    {Op::Call, "func.call"},
    {Op::TensorCast, "tensor.cast"},
    {Op::TensorCollapseShape, "tensor.collapse_shape"},
    {Op::TensorExpandShape, "tensor.expand_shape"},
    {Op::TensorExtractSlice, "tensor.extract_slice"},
};
static_assert(isIndexedByKey(kNames));

} // namespace

llvm::ArrayRef<Op> allOps() {
  static constexpr auto kAll = enumerators<Op, std::size(kNames)>();
  return kAll;
}

llvm::StringRef nameOf(Op op) { return kNames[static_cast<size_t>(op)].name; }

std::optional<Op> parseOp(llvm::StringRef name) {
  static const llvm::StringMap<Op> kByName = [] {
    llvm::StringMap<Op> byName;
    for (Op op : allOps())
      byName[nameOf(op)] = op;
    return byName;
  }();
  name.consume_front("tosa.");
  auto found = kByName.find(name);
  if (found == kByName.end())
    return std::nullopt;
  return found->second;
}

} // namespace tosafuzz
