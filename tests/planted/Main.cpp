// tosafuzz with the planted bugs linked in, as a user would link their passes.
// `tosafuzz-planted --list-planted` names them.

#include "tests/planted/Planted.h"
#include "tools/ToolMain.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace planted {

bool isPlain(Operation *op) {
  auto plain = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    if (!tensor)
      return true;
    Type element = tensor.getElementType();
    return tensor.hasStaticShape() &&
           !cast<RankedTensorType>(tensor).getEncoding() &&
           (element.isSignlessInteger() ||
            (element.isFloat() && element.getIntOrFloatBitWidth() >= 16));
  };
  return llvm::all_of(op->getOperandTypes(), plain) &&
         llvm::all_of(op->getResultTypes(), plain);
}

namespace {

class BugPattern : public RewritePattern {
public:
  BugPattern(const Bug &bug, bool faulty, MLIRContext *context)
      : RewritePattern(bug.root, 1, context), bug(bug), faulty(faulty) {
    setDebugName(bug.name);
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!bug.takesAnyType && !isPlain(op))
      return failure();
    Builder builder(op->getLoc(), rewriter);
    Values values = bug.rewrite(op, builder, faulty);
    if (values.empty())
      return failure();
    rewriter.replaceOp(op, values);
    return success();
  }

private:
  const Bug &bug;
  bool faulty;
};

/// Applies one pattern and folds nothing, so that no bug of MLIR's own folds is
/// taken for the planted one.
class BugPass : public PassWrapper<BugPass, OperationPass<ModuleOp>> {
public:
  BugPass(const Bug &bug, bool faulty)
      : bug(bug), faulty(faulty),
        argument(((faulty ? "planted-" : "repaired-") + bug.name).str()) {}

  StringRef getArgument() const override { return argument; }

  void getDependentDialects(DialectRegistry &registry) const override {
    addLoweringDialects(registry);
  }

  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    set.add(std::make_unique<BugPattern>(bug, faulty, context));
    patterns = std::move(set);
    return success();
  }

  void runOnOperation() override {
    walkAndApplyPatterns(getOperation(), patterns);
  }

private:
  const Bug &bug;
  bool faulty;
  std::string argument;
  FrozenRewritePatternSet patterns;
};

} // namespace

// A pass cannot take a check out of the verifier, so the linker sends the calls
// of mlir::verify here. Worker processes inherit the choice.
LogicalResult stockVerify(Operation *, bool) __asm__("__real_" MLIR_VERIFY);
LogicalResult laxVerify(Operation *, bool) __asm__("__wrap_" MLIR_VERIFY);

/// The fault lets the bounds of an integer clamp be in either order, by
/// showing them to the stock verifier in the right one.
LogicalResult laxVerify(Operation *root, bool recursively) {
  SmallVector<tosa::ClampOp> reversed;
  if (std::getenv("PLANT_VERIFIER_BUG"))
    root->walk([&](tosa::ClampOp op) {
      auto low = dyn_cast_if_present<IntegerAttr>(op.getMinValAttr());
      auto high = dyn_cast_if_present<IntegerAttr>(op.getMaxValAttr());
      if (low && high && low.getType() == high.getType() &&
          low.getType().isSignlessInteger() && low.getInt() > high.getInt())
        reversed.push_back(op);
    });
  auto swapBounds = [&] {
    for (tosa::ClampOp op : reversed)
      std::swap(op.getProperties().min_val, op.getProperties().max_val);
  };
  swapBounds();
  LogicalResult result = stockVerify(root, recursively);
  swapBounds();
  return result;
}

} // namespace planted

int main(int argc, char **argv) {
  using namespace planted;
  std::vector<Bug> bugs = layoutBugs();
  llvm::append_range(bugs, algebraBugs());
  llvm::append_range(bugs, loweringBugs());
  llvm::append_range(bugs, sizeBugs());
  llvm::append_range(bugs, rareValueBugs());
  if (argc == 2 && StringRef(argv[1]) == "--list-planted") {
    for (const Bug &bug : bugs)
      llvm::outs() << bug.name << "\n";
    return 0;
  }
  llvm::append_range(bugs, pairedBugs());
  for (const Bug &bug : bugs)
    for (bool faulty : {true, false})
      registerPass(
          [&bug, faulty] { return std::make_unique<BugPass>(bug, faulty); });
  return tosafuzz::toolMain(argc, argv);
}
