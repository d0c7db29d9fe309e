// The stock passes that take IR of any level, TOSA included, to the LLVM
// dialect. Finish::Execute adds them, and scripts hand them to mlir-opt.

#pragma once

#include "passes/Catalog.h"

namespace tosafuzz {

/// The rows with PassInfo::lowers, in the order in which they run.
llvm::ArrayRef<PassInfo> loweringSteps();

/// Every step's pass, which suits IR of any level. With `fp8` the program then
/// needs libmlir_apfloat_wrappers.so beside libmlir_c_runner_utils.so.
Passes passesToLLVM(bool fp8);

} // namespace tosafuzz
