// Faults that only large operands show. Each operator loses the tail of one
// axis of an operand, as a kernel does that handles just one tile.

#include "tests/planted/Planted.h"

namespace planted {
namespace {

/// An operand's size along an axis is at least `least`. A negative axis counts
/// from the end.
struct Condition {
  unsigned operand;
  int axis;
  int64_t least;
};

Value shapeOf(Builder &b, ArrayRef<int64_t> entries) {
  return tosa::ConstShapeOp::create(
      b, tosa::shapeType::get(b.getContext(), entries.size()),
      b.getIndexTensorAttr(entries));
}

/// The tensor with zeros from `start` on, along one axis.
Value withoutTail(Builder &b, Value tensor, int64_t axis, int64_t start) {
  RankedTensorType type = typeOf(tensor);
  SmallVector<int64_t> sizes(type.getShape());
  SmallVector<int64_t> padding(2 * sizes.size());
  padding[2 * axis + 1] = std::exchange(sizes[axis], start) - start;
  Value head = tosa::SliceOp::create(
      b, type.clone(sizes), tensor,
      shapeOf(b, SmallVector<int64_t>(sizes.size())), shapeOf(b, sizes));
  return tosa::PadOp::create(b, type, head, shapeOf(b, padding),
                             makeZeros(b, type.clone({1})));
}

/// The first condition says which tail is lost.
Bug losingTail(StringRef name, StringRef root,
               const std::vector<Condition> &conditions) {
  auto rewrite = [conditions](Operation *op, Builder &b,
                              bool faulty) -> Values {
    auto axisOf = [&](const Condition &each) {
      return each.axis < 0
                 ? typeOf(op->getOperand(each.operand)).getRank() + each.axis
                 : each.axis;
    };
    bool isLarge = llvm::all_of(conditions, [&](const Condition &each) {
      ArrayRef<int64_t> shape = typeOf(op->getOperand(each.operand)).getShape();
      return size_t(axisOf(each)) < shape.size() &&
             shape[axisOf(each)] >= each.least;
    });
    const Condition &first = conditions.front();
    Value operand = op->getOperand(first.operand);
    if (!llvm::is_contained({8U, 16U, 32U},
                            typeOf(operand).getElementTypeBitWidth()))
      return {};
    if (faulty && isLarge)
      operand = withoutTail(b, operand, axisOf(first), first.least - 1);
    Operation *copy = b.clone(*op);
    copy->setOperand(first.operand, operand);
    return copy->getResults();
  };
  return {name, root, rewrite};
}

} // namespace

std::vector<Bug> sizeBugs() {
  return {
      losingTail("conv-17-channels", "tosa.conv2d", {{0, 3, 17}, {1, 0, 17}}),
      losingTail("matmul-33-terms", "tosa.matmul",
                 {{0, 2, 33}, {0, 1, 17}, {1, 2, 17}}),
      losingTail("depthwise-7-rows", "tosa.depthwise_conv2d",
                 {{1, 0, 7}, {0, 3, 9}}),
      losingTail("transposed-9-filters", "tosa.transpose_conv2d",
                 {{1, 0, 9}, {0, 3, 9}}),
      losingTail("max-pool-65-channels", "tosa.max_pool2d",
                 {{0, 3, 65}, {0, 2, 5}}),
      losingTail("avg-pool-5-batches", "tosa.avg_pool2d",
                 {{0, 0, 5}, {0, 3, 17}}),
      losingTail("transpose-33-by-33", "tosa.transpose",
                 {{0, -1, 33}, {0, -2, 33}}),
      losingTail("sum-129-by-9", "tosa.reduce_sum", {{0, -1, 129}, {0, -2, 9}}),
      losingTail("rescale-21-by-12", "tosa.rescale",
                 {{0, -1, 21}, {0, -2, 12}}),
      losingTail("gather-17-by-40", "tosa.gather", {{0, 2, 40}, {1, 1, 17}}),
  };
}

} // namespace planted
