// Wrong lowerings of TOSA operators to Linalg.

#include "tests/planted/Pointwise.h"

namespace planted {
namespace {

using namespace arith;
template <typename Op>
Values reduction(Builder &b, Op op, Value initial, Body body) {
  int64_t rank = typeOf(op).getRank();
  AffineMap all = b.getMultiDimIdentityMap(rank);
  return generic(b, op.getInput(), initial,
                 {all, all.replace(b.getAffineDimExpr(op.getAxis()),
                                   b.getAffineConstantExpr(0), rank, 0)},
                 body);
}

template <typename Op>
bool propagatesNaN(Op op) {
  return holdsFloats(op) &&
         op.getNanMode() == tosa::NanPropagationMode::PROPAGATE;
}

/// The fault swaps the minimum and the maximum.
Values clampFloat(tosa::ClampOp op, Builder &b, bool faulty) {
  if (!propagatesNaN(op))
    return {};
  Value low = ConstantOp::create(b, cast<TypedAttr>(op.getMinVal()));
  Value high = ConstantOp::create(b, cast<TypedAttr>(op.getMaxVal()));
  if (faulty)
    std::swap(low, high);
  return pointwise(b, op, op.getInput(), [&](ValueRange x) {
    return MinimumFOp::create(b, MaximumFOp::create(b, x[0], low), high);
  });
}

/// The fault compares and selects, which drops a NaN on the left.
Values maximum(tosa::MaximumOp op, Builder &b, bool faulty) {
  if (!propagatesNaN(op))
    return {};
  return pointwise(b, op, op->getOperands(), [&](ValueRange x) -> Value {
    if (!faulty)
      return MaximumFOp::create(b, x[0], x[1]);
    return SelectOp::create(
        b, CmpFOp::create(b, CmpFPredicate::OGT, x[0], x[1]), x[0], x[1]);
  });
}

/// The fault adds one to the floor, which is wrong for whole numbers.
Values ceiling(tosa::CeilOp op, Builder &b, bool faulty) {
  return pointwise(b, op, op.getInput1(), [&](ValueRange x) -> Value {
    if (!faulty)
      return math::CeilOp::create(b, x[0]);
    return AddFOp::create(b, math::FloorOp::create(b, x[0]),
                          real(b, elementOf(op), 1));
  });
}

/// The fault rounds ties away from zero.
Values castToInteger(tosa::CastOp op, Builder &b, bool faulty) {
  Type from = elementOf(op.getInput()), to = elementOf(op);
  if (!isa<FloatType>(from) || from.isF64() ||
      !(to.isInteger(8) || to.isInteger(16) || to.isInteger(32)))
    return {};
  return pointwise(b, op, op.getInput(), [&](ValueRange x) {
    Type wide = b.getF64Type();
    unsigned width = to.getIntOrFloatBitWidth();
    Value value = ExtFOp::create(b, wide, x[0]);
    value = faulty ? Value(math::RoundOp::create(b, value))
                   : Value(math::RoundEvenOp::create(b, value));
    value = MaxNumFOp::create(b, value, real(b, wide, llvm::minIntN(width)));
    value = MinNumFOp::create(b, value, real(b, wide, llvm::maxIntN(width)));
    return FPToSIOp::create(b, to, value);
  });
}

/// Shifts a narrow integer in 32 bits. The fault sign-extends it.
Values logicalShift(tosa::LogicalRightShiftOp op, Builder &b, bool faulty) {
  if (typeOf(op).getElementTypeBitWidth() >= 32)
    return {};
  return pointwise(b, op, op->getOperands(), [&](ValueRange x) {
    Type wide = b.getI32Type();
    Value value =
        faulty ? resize(b, x[0], wide) : Value(ExtUIOp::create(b, wide, x[0]));
    return resize(b, ShRUIOp::create(b, value, resize(b, x[1], wide)),
                  elementOf(op));
  });
}

/// The fault fetches the rounding bit even for a shift of 0, which is poison.
Values roundingShift(tosa::ArithmeticRightShiftOp op, Builder &b, bool faulty) {
  if (!op.getRound())
    return {};
  return pointwise(b, op, op->getOperands(), [&](ValueRange x) {
    Value zero = integer(b, elementOf(op), 0);
    Value one = integer(b, elementOf(op), 1);
    Value bit = AndIOp::create(
        b, ShRSIOp::create(b, x[0], SubIOp::create(b, x[1], one)), one);
    if (!faulty)
      bit = SelectOp::create(
          b, CmpIOp::create(b, CmpIPredicate::eq, x[1], zero), zero, bit);
    return AddIOp::create(b, ShRSIOp::create(b, x[0], x[1]), bit);
  });
}

/// The fault rounds ties down.
Values shiftedMul(tosa::MulOp op, Builder &b, bool faulty) {
  int64_t shift = splatOf(op.getShift()).value_or(0);
  if (shift < 1 || shift > 63 || !elementOf(op.getInput1()).isInteger(32))
    return {};
  return pointwise(b, op, op->getOperands().take_front(2), [&](ValueRange x) {
    Type wide = b.getI64Type();
    Value product =
        MulIOp::create(b, resize(b, x[0], wide), resize(b, x[1], wide));
    Value half = integer(b, wide, (int64_t(1) << (shift - 1)) - faulty);
    return resize(b,
                  ShRSIOp::create(b, AddIOp::create(b, product, half),
                                  integer(b, wide, shift)),
                  elementOf(op));
  });
}

/// The fault sets the lowest bit first, which miscounts 0.
Values leadingZeros(tosa::ClzOp op, Builder &b, bool faulty) {
  return pointwise(b, op, op.getInput1(), [&](ValueRange x) {
    return math::CountLeadingZerosOp::create(
        b, OrIOp::create(b, x[0], integer(b, elementOf(op), faulty)));
  });
}

/// The fault starts from the lowest finite value instead of -infinity.
Values reduceMax(tosa::ReduceMaxOp op, Builder &b, bool faulty) {
  if (!propagatesNaN(op))
    return {};
  auto type = cast<FloatType>(elementOf(op));
  APFloat lowest = faulty ? APFloat::getLargest(type.getFloatSemantics(), true)
                          : APFloat::getInf(type.getFloatSemantics(), true);
  return reduction(
      b, op, filledLike(b, op, ConstantFloatOp::create(b, type, lowest)),
      [&](ValueRange x) { return MaximumFOp::create(b, x[0], x[1]); });
}

/// The fault leaves the accumulator uninitialised.
Values reduceSum(tosa::ReduceSumOp op, Builder &b, bool faulty) {
  if (holdsFloats(op))
    return {};
  return reduction(b, op,
                   faulty ? emptyLike(b, op)
                          : filledLike(b, op, integer(b, elementOf(op), 0)),
                   [&](ValueRange x) { return AddIOp::create(b, x[0], x[1]); });
}

/// The fault loses the second operand's zero point.
Values matMul(tosa::MatMulOp op, Builder &b, bool faulty) {
  std::optional<int64_t> zeroA = splatOf(op.getAZp());
  std::optional<int64_t> zeroB = splatOf(op.getBZp());
  if (!zeroA || !zeroB)
    return {};
  Type type = elementOf(op);
  auto follow = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(4, loops, b.getContext());
  };
  auto centre = [&](Value value, int64_t zero) {
    return SubIOp::create(b, resize(b, value, type), integer(b, type, zero));
  };
  return generic(
      b, {op.getA(), op.getB()}, filledLike(b, op, integer(b, type, 0)),
      {follow({0, 1, 3}), follow({0, 3, 2}), follow({0, 1, 2})},
      [&](ValueRange x) {
        Value left = centre(x[0], *zeroA);
        Value right = centre(x[1], faulty ? 0 : *zeroB);
        return AddIOp::create(b, x[2], MulIOp::create(b, left, right));
      });
}

/// The fault reads every batch from the first.
Values gather(tosa::GatherOp op, Builder &b, bool faulty) {
  return pointwise(b, op, {}, [&](ValueRange) {
    Value batch = linalg::IndexOp::create(b, 0);
    Value row = tensor::ExtractOp::create(
        b, op.getIndices(), ValueRange{batch, linalg::IndexOp::create(b, 1)});
    return tensor::ExtractOp::create(
        b, op.getValues(),
        ValueRange{faulty ? integer(b, b.getIndexType(), 0) : batch,
                   IndexCastOp::create(b, b.getIndexType(), row),
                   linalg::IndexOp::create(b, 2)});
  });
}

/// The fault counts down from the size, and so reads past the end.
Values reverse(tosa::ReverseOp op, Builder &b, bool faulty) {
  int64_t axis = op.getAxis();
  if (axis >= typeOf(op).getRank())
    return {};
  return pointwise(b, op, {}, [&](ValueRange) {
    SmallVector<Value> index;
    for (int64_t loop : llvm::seq(typeOf(op).getRank()))
      index.push_back(linalg::IndexOp::create(b, loop));
    int64_t last = typeOf(op).getDimSize(axis) - !faulty;
    index[axis] =
        SubIOp::create(b, integer(b, b.getIndexType(), last), index[axis]);
    return tensor::ExtractOp::create(b, op.getInput1(), index);
  });
}

} // namespace

void addLoweringDialects(DialectRegistry &registry) {
  registry.insert<ArithDialect, linalg::LinalgDialect, math::MathDialect,
                  tensor::TensorDialect>();
}

std::vector<Bug> loweringBugs() {
  return {
      plant("clamp-swapped-bounds", clampFloat),
      plant("maximum-drops-nan", maximum),
      plant("ceil-of-whole-number", ceiling),
      plant("cast-tie-away", castToInteger),
      plant("shift-sign-extends", logicalShift),
      plant("shift-round-poison", roundingShift),
      plant("mul-tie-down", shiftedMul),
      plant("clz-of-zero", leadingZeros),
      plant("reduce-max-finite-start", reduceMax),
      plant("reduce-sum-uninitialised", reduceSum),
      plant("matmul-zero-point", matMul),
      plant("gather-first-batch", gather),
      plant("reverse-out-of-bounds", reverse),
  };
}

} // namespace planted
