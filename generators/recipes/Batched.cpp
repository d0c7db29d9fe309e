// Recipes for the operators on batches of matrices: MATMUL, the FFTs, GATHER
// and SCATTER.

#include "generators/recipes/Recipes.h"

#include "llvm/Support/MathExtras.h"

namespace tosafuzz {

bool draftMatMul(Builder &b, Draft &draft) {
  const Shape &shape = draft.shape;
  const Row &row = draft.row;
  if (draft.node.op == Op::MatMulT) {
    draft.node.operands = {draft.input};
    addOperand(b, draft,
               {b.random.chance(0.4) ? 1 : shape[0], b.drawSize(), shape[2]});
  } else if (row.operands[0] == row.operands[1] && b.random.chance(0.3)) {
    draft.node.operands = {
        drawOperand(b, row.operands[0], {shape[0], b.drawSize(), shape[1]}),
        draft.input};
  } else {
    draft.node.operands = {draft.input};
    addOperand(b, draft, {shape[0], shape[2], b.drawSize()});
  }
  addZeroPoint(b, draft);
  addZeroPoint(b, draft);
  return true;
}

bool draftFft(Builder &b, Draft &draft) {
  Shape shape = draft.shape;
  shape[1] = llvm::bit_floor<uint64_t>(shape[1]);
  shape[2] = llvm::bit_floor<uint64_t>(shape[2]);
  // Each element of the result is a sum over a whole plane.
  constexpr int64_t kMaxPlane = 512;
  while (shape[1] * shape[2] > kMaxPlane)
    shape[shape[1] > shape[2] ? 1 : 2] /= 2;
  MaybeValue input = draft.input;
  if (shape != draft.shape)
    input = emitPlain(
        b, Op::Slice,
        {draft.input, shapeOperand(b, {0, 0, 0}), shapeOperand(b, shape)},
        b.element(draft.input));
  if (!input)
    return false;
  draft.node.operands = {*input};
  if (draft.node.op == Op::FFT2D) {
    addOperand(b, draft, shape);
    draft.node.attrs.set(Attr::Inverse, b.random.chance(0.5));
  }
  if (b.random.chance(policy::kLocalBound))
    draft.node.attrs.set(Attr::LocalBound, true);
  return true;
}

bool draftGather(Builder &b, Draft &draft) {
  draft.node.operands = {draft.input};
  Shape indices{draft.shape[0], b.drawSize()};
  if (draft.node.op == Op::Gather) {
    addOperand(b, draft, indices);
    return true;
  }
  int64_t count = draft.noOp ? 1 : b.random.between(1, draft.shape[1]);
  draft.node.operands.push_back(drawOperand(b, draft.row.operands[1], indices,
                                            {0, draft.shape[1] - count}));
  draft.node.operands.push_back(
      b.constant(Tensor::ofInts(Element::I32, {1}, {count})));
  return true;
}

bool draftScatter(Builder &b, Draft &draft) {
  int64_t updates = b.random.between(1, draft.shape[1]);
  draft.node.operands = {draft.input};
  addOperand(b, draft, {draft.shape[0], updates});
  addOperand(b, draft, {draft.shape[0], updates, draft.shape[2]});
  return true;
}

} // namespace tosafuzz
