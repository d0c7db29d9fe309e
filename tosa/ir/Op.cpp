#include "tosa/ir/Op.h"

#include "support/Enums.h"

#include "llvm/ADT/StringMap.h"

namespace tosafuzz {

/// In the order of Op.
static constexpr llvm::StringLiteral kNames[] = {"argmax",
                                                 "avg_pool2d",
                                                 "conv2d",
                                                 "conv3d",
                                                 "depthwise_conv2d",
                                                 "fft2d",
                                                 "matmul",
                                                 "max_pool2d",
                                                 "rfft2d",
                                                 "transpose_conv2d",
                                                 "clamp",
                                                 "erf",
                                                 "sigmoid",
                                                 "tanh",
                                                 "add",
                                                 "arithmetic_right_shift",
                                                 "bitwise_and",
                                                 "bitwise_or",
                                                 "bitwise_xor",
                                                 "intdiv",
                                                 "logical_and",
                                                 "logical_left_shift",
                                                 "logical_right_shift",
                                                 "logical_or",
                                                 "logical_xor",
                                                 "maximum",
                                                 "minimum",
                                                 "mul",
                                                 "pow",
                                                 "sub",
                                                 "table",
                                                 "abs",
                                                 "bitwise_not",
                                                 "ceil",
                                                 "clz",
                                                 "cos",
                                                 "exp",
                                                 "floor",
                                                 "log",
                                                 "logical_not",
                                                 "negate",
                                                 "reciprocal",
                                                 "rsqrt",
                                                 "sin",
                                                 "select",
                                                 "equal",
                                                 "greater",
                                                 "greater_equal",
                                                 "reduce_all",
                                                 "reduce_any",
                                                 "reduce_max",
                                                 "reduce_min",
                                                 "reduce_product",
                                                 "reduce_sum",
                                                 "concat",
                                                 "pad",
                                                 "reshape",
                                                 "reverse",
                                                 "slice",
                                                 "tile",
                                                 "transpose",
                                                 "gather",
                                                 "scatter",
                                                 "resize",
                                                 "cast",
                                                 "rescale",
                                                 "const",
                                                 "identity",
                                                 "const_shape",
                                                 "cond_if",
                                                 "while_loop",
                                                 "variable_read",
                                                 "variable_write",
                                                 "apply_scale",
                                                 "dim",
                                                 "add_shape",
                                                 "sub_shape",
                                                 "mul_shape",
                                                 "div_ceil_shape",
                                                 "div_floor_shape",
                                                 "mod_shape",
                                                 "max_shape",
                                                 "min_shape",
                                                 "concat_shape",
                                                 "slice_shape",
                                                 "exp2_shape",
                                                 "log2_ceil_shape",
                                                 "log2_floor_shape",
                                                 "func.call",
                                                 "tensor.cast",
                                                 "tensor.collapse_shape",
                                                 "tensor.expand_shape",
                                                 "tensor.extract_slice"};

llvm::ArrayRef<Op> allOps() {
  static constexpr auto kAll = enumerators<Op, std::size(kNames)>();
  return kAll;
}

llvm::StringRef nameOf(Op op) { return kNames[static_cast<size_t>(op)]; }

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
