#include "compiler/adapters/Shipped.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static constexpr ShippedCompiler kShipped[] = {
    {.name = "torch-mlir",
     .summary = "LLVM's main of August 2026, with every pass",
     .wheels = "torch-mlir==20261001",
     .adapter = "torch_mlir_adapter.py",
     .opt = "torch_mlir_opt.py",
     .mainOf = 202608},
    {.name = "iree-opt",
     .summary = "LLVM's main of November 2026, without most tosa-* passes",
     .wheels = "iree-base-compiler==3.14.0",
     .opt = "iree/compiler/_mlir_libs/iree-opt",
     .mainOf = 202611},
    {.name = "tosa-opt",
     .summary = "The verifier and validation of LLVM's main, with assertions",
     .wheels = "tosa-tools==2026.11.0",
     .opt = "tosa_tools/bin/tosa-opt",
     .mainOf = 202610},
    {.name = "reference-model",
     .summary = "Arm's reference model, a second opinion on our evaluator",
     .wheels = "tosa-tools==2026.11.0",
     .adapter = "reference_model_adapter.py"},
    {.name = "iree",
     .summary = "IREE's compiler and run time, on the CPU",
     .wheels = "iree-base-compiler==3.14.0 iree-base-runtime==3.14.0",
     .adapter = "iree_adapter.py",
     .opt = "iree/compiler/_mlir_libs/iree-opt"},
    {.name = "vela",
     .summary = "Arm's compiler for the Ethos-U NPUs, which runs nothing",
     .wheels = "ethos-u-vela==5.2.0",
     .adapter = "vela_adapter.py"},
    {.name = "ml-sdk",
     .summary = "Arm's ML SDK for Vulkan, on Mesa's software driver",
     .wheels =
         "ai-ml-sdk-model-converter==0.11.0 ai-ml-sdk-vgf-library==0.11.0 "
         "ai-ml-sdk-scenario-runner==0.11.0 "
         "ai-ml-emulation-layer-for-vulkan==0.11.0",
     .adapter = "ml_sdk_adapter.py"},
};

llvm::ArrayRef<ShippedCompiler> shippedCompilers() { return kShipped; }

const ShippedCompiler *findShippedCompiler(llvm::StringRef name) {
  const auto *found = std::ranges::find(kShipped, name, &ShippedCompiler::name);
  return found == std::end(kShipped) ? nullptr : found;
}

const ShippedCompiler *shippedCompilerOfId(llvm::StringRef id) {
  auto [name, version] = id.rsplit('-');
  return version.empty() || !llvm::isDigit(version.front())
             ? nullptr
             : findShippedCompiler(name);
}

} // namespace tosafuzz
