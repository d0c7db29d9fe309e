// What the planted lowerings build Linalg with.

#pragma once

#include "tests/planted/Planted.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace planted {

using Body = function_ref<Value(ValueRange)>;

inline Value integer(Builder &b, Type type, int64_t value) {
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
}

inline Value real(Builder &b, Type type, double value) {
  return arith::ConstantOp::create(b, b.getFloatAttr(type, value));
}

/// Sign-extends or truncates.
inline Value resize(Builder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(b, type, value);
  return arith::TruncIOp::create(b, type, value);
}

inline Value emptyLike(Builder &b, Value result) {
  return tensor::EmptyOp::create(b, typeOf(result).getShape(),
                                 elementOf(result));
}

inline Value filledLike(Builder &b, Value result, Value scalar) {
  return linalg::FillOp::create(b, scalar, emptyLike(b, result)).getResult(0);
}

/// Follows the given loops, except along the axes of size 1.
inline AffineMap mapFor(Value tensor, ArrayRef<int64_t> loops,
                        unsigned loopCount) {
  MLIRContext *context = tensor.getContext();
  SmallVector<AffineExpr> indices;
  for (auto [size, loop] : llvm::zip(typeOf(tensor).getShape(), loops))
    indices.push_back(size == 1 ? getAffineConstantExpr(0, context)
                                : getAffineDimExpr(loop, context));
  return AffineMap::get(loopCount, 0, indices, context);
}

/// The loops that the last map leaves out are reductions.
inline Values generic(Builder &b, ValueRange inputs, Value output,
                      ArrayRef<AffineMap> maps, Body body) {
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop = 0; loop < maps.back().getNumDims(); ++loop)
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  return {linalg::GenericOp::create(
              b, output.getType(), inputs, output, maps, iterators,
              [&](OpBuilder &, Location, ValueRange arguments) {
                linalg::YieldOp::create(b, body(arguments));
              })
              .getResult(0)};
}

/// Computes each element of `result` from the broadcast inputs.
inline Values pointwise(Builder &b, Value result, ValueRange inputs,
                        Body body) {
  int64_t rank = typeOf(result).getRank();
  SmallVector<AffineMap> maps;
  for (Value input : inputs)
    maps.push_back(mapFor(input, llvm::to_vector(llvm::seq(rank)), rank));
  maps.push_back(b.getMultiDimIdentityMap(rank));
  return generic(b, inputs, emptyLike(b, result), maps, body);
}

} // namespace planted
