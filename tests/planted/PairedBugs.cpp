// Patterns with two independent faults each. The pass `planted-NAME` has the
// first and `repaired-NAME` the second, so that one can be known and the other
// new.

#include "tests/planted/Planted.h"

namespace planted {
namespace {

using namespace tosa;

template <typename Op>
Values binary(Builder &b, Operation *op, Value left, Value right) {
  return {Op::create(b, op->getResult(0).getType(), left, right)};
}

/// Wrong for floats, or wrong for integers.
Values subtractByClass(SubOp op, Builder &b, bool first) {
  if (holdsFloats(op) != first)
    return {};
  return binary<AddOp>(b, op, op.getInput1(), op.getInput2());
}

/// Wrong in one mode, or in the other.
Values maximumByMode(MaximumOp op, Builder &b, bool first) {
  bool ignores = op.getNanMode() == NanPropagationMode::IGNORE;
  if (!holdsFloats(op) || ignores != first)
    return {};
  return binary<MinimumOp>(b, op, op.getInput1(), op.getInput2());
}

/// Wrong with a constant operand, or always.
Values xorByOperand(BitwiseXorOp op, Builder &b, bool first) {
  if (first && !constantOf(op.getInput2()))
    return {};
  return binary<BitwiseOrOp>(b, op, op.getInput1(), op.getInput2());
}

/// Wrong values, or invalid IR.
Values absByEffect(AbsOp op, Builder &b, bool first) {
  if (first)
    return {op.getInput1()};
  return {makeZeros(b, typeOf(op).clone(b.getI1Type()))};
}

/// Wrong for ordinary values, or only for those that are not finite.
Values floorByValue(FloorOp op, Builder &b, bool first) {
  Value input = op.getInput1();
  if (first)
    return {CeilOp::create(b, op.getType(), input)};
  Value nearlyZero = binary<SubOp>(b, op, input, input).front();
  return binary<AddOp>(b, op, copyWith(b, op, input), nearlyZero);
}

} // namespace

std::vector<Bug> pairedBugs() {
  return {plant("pair-by-class", subtractByClass),
          plant("pair-by-mode", maximumByMode),
          plant("pair-by-operand", xorByOperand),
          plant("pair-by-effect", absByEffect),
          plant("pair-by-value", floorByValue)};
}

} // namespace planted
