// A pass with a deliberate bug, for tosafuzz to find. It moves constants to the
// right of binary operators, and forgets that subtraction does not commute.

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace {

template <typename Op>
struct MoveConstantRight : OpRewritePattern<Op> {
  using OpRewritePattern<Op>::OpRewritePattern;

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    Value left = op.getInput1();
    if (!left.getDefiningOp<tosa::ConstOp>())
      return failure();
    rewriter.modifyOpInPlace(op,
                             [&] { op->setOperands({op.getInput2(), left}); });
    return success();
  }
};

struct SwapOperands : PassWrapper<SwapOperands, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SwapOperands)

  StringRef getArgument() const override { return "swap-operands"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns
        .add<MoveConstantRight<tosa::AddOp>, MoveConstantRight<tosa::SubOp>>(
            &getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace

void registerSwapOperandsPass() { PassRegistration<SwapOperands>(); }
