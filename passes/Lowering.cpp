#include "passes/Lowering.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

llvm::ArrayRef<PassInfo> loweringSteps() {
  static const auto kSteps = [] {
    std::vector<PassInfo> steps = allPasses();
    llvm::erase_if(steps,
                   [](const PassInfo &pass) { return pass.lowers.empty(); });
    return steps;
  }();
  return kSteps;
}

Passes passesToLLVM(bool fp8) {
  Passes passes;
  for (const PassInfo &step : loweringSteps())
    if (fp8 || step.lowers != PassInfo::kFp8)
      passes.emplace_back(step.text);
  return passes;
}

} // namespace tosafuzz
