// Wrong TOSA rewrites of data layout, windows, images and control flow.

#include "tests/planted/Planted.h"

#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace planted {
namespace {

using namespace tosa;

/// The same sizes as `slice` has, taken from elsewhere.
Value sliceFrom(Builder &b, SliceOp slice, Value input,
                ArrayRef<int64_t> starts) {
  return copyWith(b, slice,
                  {input, getTosaConstShape(b, starts),
                   getTosaConstShape(b, typeOf(slice).getShape())});
}

/// A slice that avoids the padding reads the unpadded tensor. The fault counts
/// the last element of the leading padding as inside.
Values sliceOfPad(SliceOp slice, Builder &b, bool faulty) {
  auto pad = producer<PadOp>(slice.getInput1());
  SmallVector<int64_t> starts = entriesOf(slice.getStart());
  if (!pad || starts.empty())
    return {};
  SmallVector<int64_t> padding = entriesOf(pad.getPadding());
  if (padding.empty())
    return {};
  for (auto [axis, start] : llvm::enumerate(starts)) {
    start -= padding[2 * axis];
    if (start < (faulty ? -1 : 0))
      return {};
    start = std::max<int64_t>(start, 0);
    if (start + typeOf(slice).getDimSize(axis) >
        typeOf(pad.getInput1()).getDimSize(axis))
      return {};
  }
  return {sliceFrom(b, slice, pad.getInput1(), starts)};
}

/// The fault forgets the inner slice's start on the last axis.
Values sliceOfSlice(SliceOp outer, Builder &b, bool faulty) {
  auto inner = producer<SliceOp>(outer.getInput1());
  SmallVector<int64_t> starts = entriesOf(outer.getStart());
  if (!inner || starts.empty())
    return {};
  SmallVector<int64_t> offsets = entriesOf(inner.getStart());
  if (offsets.empty())
    return {};
  for (size_t axis = 0; axis + faulty < starts.size(); ++axis)
    starts[axis] += offsets[axis];
  return {sliceFrom(b, outer, inner.getInput1(), starts)};
}

/// The fault merges pads whose values differ.
Values padOfPad(PadOp outer, Builder &b, bool faulty) {
  auto inner = producer<PadOp>(outer.getInput1());
  if (!inner || (!faulty && inner.getPadConst() != outer.getPadConst()))
    return {};
  SmallVector<int64_t> total = entriesOf(outer.getPadding());
  SmallVector<int64_t> more = entriesOf(inner.getPadding());
  if (total.empty() || more.empty())
    return {};
  for (auto [sum, amount] : llvm::zip(total, more))
    sum += amount;
  return {copyWith(b, outer, {inner.getInput1(), getTosaConstShape(b, total)})};
}

/// Gives a pad's hidden result its sizes. The fault leaves out the trailing
/// padding.
Values inferPadSize(PadOp pad, Builder &b, bool faulty) {
  auto input = cast<ShapedType>(pad.getInput1().getType());
  SmallVector<int64_t> padding = entriesOf(pad.getPadding());
  if (!input.hasStaticShape() || pad.getType().hasStaticShape() ||
      padding.empty())
    return {};
  SmallVector<int64_t> sizes(input.getShape());
  for (auto [axis, size] : llvm::enumerate(sizes))
    size += padding[2 * axis] + (faulty ? 0 : padding[2 * axis + 1]);
  PadOp refined = copyWith(b, pad, {});
  refined.getResult().setType(typeOf(pad.getInput1()).clone(sizes));
  return {b.create(b.getLoc(), b.getStringAttr("tensor.cast"),
                   refined->getResults(), pad->getResultTypes())
              ->getResult(0)};
}

/// The fault composes the permutations in the wrong order.
Values transposeOfTranspose(TransposeOp outer, Builder &b, bool faulty) {
  auto inner = producer<TransposeOp>(outer.getInput1());
  if (!inner)
    return {};
  SmallVector<int32_t> perms;
  for (int32_t axis : (faulty ? inner : outer).getPerms())
    perms.push_back((faulty ? outer : inner).getPerms()[axis]);
  TransposeOp merged = copyWith(b, outer, inner.getInput1());
  merged.setPerms(perms);
  return {merged};
}

/// Needs three operators: transposes around an elementwise one cancel. The
/// fault takes equal shapes as proof that the permutations are inverses.
Values transposesAround(TransposeOp outer, Builder &b, bool faulty) {
  Operation *middle = outer.getInput1().getDefiningOp();
  if (!middle || middle->getNumOperands() != 1 || !isPlain(middle) ||
      !middle->hasTrait<OpTrait::tosa::TosaElementwiseOperator>())
    return {};
  auto inner = producer<TransposeOp>(middle->getOperand(0));
  if (!inner || inner.getInput1().getType() != outer.getType())
    return {};
  for (auto [position, axis] : llvm::enumerate(outer.getPerms()))
    if (!faulty && inner.getPerms()[axis] != int32_t(position))
      return {};
  Operation *copy = b.clone(*middle);
  copy->setOperand(0, inner.getInput1());
  copy->getResult(0).setType(outer.getType());
  return {copy->getResult(0)};
}

/// The fault cancels reversals of different axes.
Values reverseOfReverse(ReverseOp outer, Builder &, bool faulty) {
  auto inner = producer<ReverseOp>(outer.getInput1());
  if (!inner || (!faulty && inner.getAxis() != outer.getAxis()))
    return {};
  return {inner.getInput1()};
}

/// The fault puts the inner operands first, wherever the inner concat stood.
Values concatOfConcat(ConcatOp outer, Builder &b, bool faulty) {
  SmallVector<Value> parts(outer.getInput1());
  for (auto [position, part] : llvm::enumerate(outer.getInput1())) {
    auto inner = producer<ConcatOp>(part);
    if (!inner || inner.getAxis() != outer.getAxis() ||
        parts.size() + inner->getNumOperands() > 64)
      continue;
    parts.erase(parts.begin() + position);
    parts.insert(parts.begin() + (faulty ? 0 : position),
                 inner->operand_begin(), inner->operand_end());
    return {ConcatOp::create(b, outer.getType(), parts, outer.getAxis())};
  }
  return {};
}

/// The fault takes any pad value for the input's zero point.
Values padIntoConv(Conv2DOp conv, Builder &b, bool faulty) {
  auto pad = producer<PadOp>(conv.getInput());
  if (!pad || holdsFloats(pad))
    return {};
  SmallVector<int64_t> padding = entriesOf(pad.getPadding());
  std::optional<int64_t> value = splatOf(pad.getPadConst());
  if (padding.empty() || padding[0] + padding[1] + padding[6] + padding[7] ||
      (!faulty && (!value || value != splatOf(conv.getInputZp()))))
    return {};
  SmallVector<int64_t> total(conv.getPad());
  for (auto [side, amount] : llvm::enumerate(total))
    amount += padding[2 + side];
  if (*llvm::max_element(total) > 8192)
    return {};
  Conv2DOp merged = copyWith(b, conv, pad.getInput1());
  merged.setPad(total);
  return {merged};
}

/// Makes a bias of zeros a single zero. The fault looks only at the first.
Values zeroBias(DepthwiseConv2DOp conv, Builder &b, bool faulty) {
  DenseElementsAttr bias = constantOf(conv.getBias());
  if (!bias || (!faulty && !bias.isSplat()) ||
      bias.getValues<Attribute>()[0] != b.getZeroAttr(bias.getElementType()))
    return {};
  return {copyWith(b, conv,
                   {conv.getInput(), conv.getWeight(),
                    makeZeros(b, typeOf(conv.getBias()).clone({1}))})};
}

/// Makes an integer pool's padding explicit. The fault pads with zero.
Values maxPoolPadding(MaxPool2dOp pool, Builder &b, bool faulty) {
  if (holdsFloats(pool))
    return {};
  ArrayRef<int64_t> sides = pool.getPad();
  RankedTensorType input = typeOf(pool.getInput());
  SmallVector<int64_t> sizes(input.getShape());
  sizes[1] += sides[0] + sides[1];
  sizes[2] += sides[2] + sides[3];
  int64_t least = faulty ? 0 : llvm::minIntN(input.getElementTypeBitWidth());
  Value padded = PadOp::create(
      b, input.clone(sizes), pool.getInput(),
      getTosaConstShape(b,
                        {0, 0, sides[0], sides[1], sides[2], sides[3], 0, 0}),
      makeSplat(b, input.clone({1}), b.getIntegerAttr(elementOf(pool), least)));
  MaxPool2dOp unpadded = copyWith(b, pool, padded);
  unpadded.setPad({0, 0, 0, 0});
  return {unpadded};
}

/// An integer average of one element is that element. The fault loses the zero
/// points.
Values unitAvgPool(AvgPool2dOp pool, Builder &, bool faulty) {
  std::optional<int64_t> zeroPoint = splatOf(pool.getInputZp());
  if (pool.getKernel() != ArrayRef<int64_t>{1, 1} || !zeroPoint ||
      pool.getInput().getType() != pool.getType() ||
      (!faulty && zeroPoint != splatOf(pool.getOutputZp())))
    return {};
  return {pool.getInput()};
}

/// The fault takes any resize that keeps the shape for the identity.
Values sameSizeResize(ResizeOp resize, Builder &, bool faulty) {
  SmallVector<int64_t> scale = entriesOf(resize.getScale());
  if (resize.getMode() != ResizeMode::NEAREST_NEIGHBOR || scale.empty() ||
      resize.getInput().getType() != resize.getType())
    return {};
  if (!faulty && (scale[0] != scale[1] || scale[2] != scale[3] ||
                  entriesOf(resize.getOffset()) != SmallVector<int64_t>{0, 0}))
    return {};
  return {resize.getInput()};
}

/// Inlines the branch that a constant condition picks. The fault always picks
/// the first.
Values constantIf(IfOp branch, Builder &b, bool faulty) {
  std::optional<int64_t> condition = splatOf(branch.getCondition());
  if (!condition)
    return {};
  Block &taken = branch->getRegion(faulty || *condition ? 0 : 1).front();
  if (!llvm::equal(taken.back().getOperandTypes(), branch->getResultTypes()) ||
      !llvm::equal(taken.getArgumentTypes(), branch.getInputList().getTypes()))
    return {};
  IRMapping mapping;
  mapping.map(taken.getArguments(), branch.getInputList());
  for (Operation &op : taken.without_terminator())
    b.clone(op, mapping);
  Values results;
  for (Value value : taken.back().getOperands())
    results.push_back(mapping.lookupOrDefault(value));
  return results;
}

/// Forwards a write to a read. The fault takes the earliest write.
Values forwardWrite(VariableReadOp read, Builder &, bool faulty) {
  Value written;
  for (Operation *op = read->getPrevNode();
       op && op->getNumRegions() == 0 && !isa<CallOpInterface>(op);
       op = op->getPrevNode())
    if (auto write = dyn_cast<VariableWriteOp>(op);
        write && write.getName() == read.getName() && (faulty || !written))
      written = write.getInput1();
  if (!written || written.getType() != read.getType())
    return {};
  return {written};
}

} // namespace

std::vector<Bug> layoutBugs() {
  return {
      plant("slice-of-pad-off-by-one", sliceOfPad),
      plant("slice-of-slice-start", sliceOfSlice),
      plant("pad-of-pad-value", padOfPad),
      plant("pad-inferred-size", inferPadSize, /*takesAnyType=*/true),
      plant("transpose-order", transposeOfTranspose),
      plant("transposes-around-unary", transposesAround),
      plant("reverse-of-reverse-axis", reverseOfReverse),
      plant("concat-of-concat-order", concatOfConcat),
      plant("pad-into-conv-value", padIntoConv),
      plant("depthwise-zero-bias", zeroBias),
      plant("max-pool-zero-padding", maxPoolPadding),
      plant("avg-pool-zero-point", unitAvgPool),
      plant("resize-same-size", sameSizeResize),
      plant("constant-if-branch", constantIf),
      plant("stale-variable-write", forwardWrite),
  };
}

} // namespace planted
