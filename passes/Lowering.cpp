#include "passes/Lowering.h"

namespace tosafuzz {

// No step canonicalizes while TOSA is left, so that as few patterns as possible
// stand between a program and its results.
static constexpr LoweringStep kSteps[] = {
    {"tosa-to-mlprogram", "tosa.variable"},
    {"func.func(tosa-to-scf)", "tosa.scatter tosa.cond_if tosa.while_loop"},
    {"func.func(tosa-optional-decompositions)", "tosa.transpose_conv2d"},
    {"func.func(tosa-to-linalg-named)",
     "tosa.conv tosa.depthwise_conv2d tosa.matmul tosa.max_pool2d "
     "tosa.avg_pool2d tosa.transpose"},
    {"func.func(tosa-to-linalg)", "tosa."},
    {"func.func(tosa-to-tensor)", "tosa."},
    {"func.func(tosa-to-arith{include-apply-rescale=true})", "tosa."},
    {"cse", "tosa."},
    {"convert-elementwise-to-linalg", LoweringStep::kTensorArithmetic},
    {"one-shot-bufferize{bufferize-function-boundaries "
     "allow-return-allocs-from-loops "
     "function-boundary-type-conversion=identity-layout-map}",
     LoweringStep::kTensors},
    {"convert-bufferization-to-memref", "bufferization."},
    {"convert-linalg-to-loops", "linalg."},
    {"convert-arith-to-apfloat", LoweringStep::kFp8},
    {"convert-vector-to-scf", "vector.transfer"},
    {"expand-strided-metadata",
     "memref.subview memref.expand_shape memref.collapse_shape"},
    {"lower-affine", "affine."},
    {"convert-scf-to-cf", "scf."},
    {"convert-vector-to-llvm", "vector."},
    {"arith-expand", "arith.ceildiv arith.floordiv"},
    {"convert-math-to-llvm", "math."},
    {"convert-math-to-libm", "math."},
    {"convert-arith-to-llvm", "arith."},
    {"convert-index-to-llvm", "index."},
    {"finalize-memref-to-llvm", "memref."},
    {"convert-func-to-llvm", "func."},
    {"convert-cf-to-llvm", "cf."},
    {"convert-ub-to-llvm", "ub."},
    {"reconcile-unrealized-casts", "builtin.unrealized_conversion_cast"},
};

llvm::ArrayRef<LoweringStep> loweringSteps() { return kSteps; }

Passes passesToLLVM(bool fp8) {
  Passes passes;
  for (const LoweringStep &step : kSteps)
    if (fp8 || step.triggers != LoweringStep::kFp8)
      passes.emplace_back(step.pass);
  return passes;
}

} // namespace tosafuzz
