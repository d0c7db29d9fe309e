// The stock passes that take IR of any level, TOSA included, to the LLVM
// dialect. Finish::Execute adds them, and scripts hand them to mlir-opt.

#pragma once

#include "passes/Pass.h"

namespace tosafuzz {

struct LoweringStep {
  /// As in Job::passes.
  llvm::StringLiteral pass;
  /// The step has work to do when the name of some operation starts with one of
  /// these space-separated words, or else when it is one of the constants below
  /// and the IR has such a thing.
  llvm::StringLiteral triggers;

  static constexpr llvm::StringLiteral kTensors = "<tensors>";
  static constexpr llvm::StringLiteral kTensorArithmetic = "<arith on tensors>";
  static constexpr llvm::StringLiteral kFp8 = "<fp8>";
};

/// In the order in which they run.
llvm::ArrayRef<LoweringStep> loweringSteps();

/// Every step's pass, which suits IR of any level. With `fp8` the program then
/// needs libmlir_apfloat_wrappers.so beside libmlir_c_runner_utils.so.
Passes passesToLLVM(bool fp8);

} // namespace tosafuzz
