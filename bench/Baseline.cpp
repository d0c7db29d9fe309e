#include "bench/Baseline.h"

#include "compiler/mlir/Text.h"
#include "generators/Generator.h"
#include "passes/Lowering.h"
#include "passes/Pipeline.h"
#include "support/Files.h"
#include "support/process/Usage.h"

#include "llvm/Support/FormatVariadic.h"

namespace sys = llvm::sys;

namespace tosafuzz::bench {

Case benchmarkCase(Oracle oracle, uint64_t index) {
  GeneratorOptions options{.meanOperators = 10};
  Random random(index);
  if (!comparesValues(oracle))
    return generateCase(oracle, options, random);
  Case made = generateCase(Oracle::Lowering, options, random);
  return oracle == Oracle::Lowering
             ? made
             : retargetCase(made, oracle, options, random);
}

sys::ProcessInfo start(const std::vector<std::string> &arguments) {
  std::vector<llvm::StringRef> words(arguments.begin(), arguments.end());
  return sys::ExecuteNoWait(words[0], words, std::nullopt, {"", "", ""});
}

int finish(const sys::ProcessInfo &process) {
  return process.Pid == 0 ? -1 : sys::Wait(process, std::nullopt).ReturnCode;
}

llvm::Error Baseline::measure(unsigned programs) {
  std::string input = joinPath(scratch, "in.mlir");
  std::string lowered = joinPath(scratch, "lowered.mlir");
  for (; programs != 0; --programs) {
    Case made = benchmarkCase(Oracle::Lowering, tried++);
    llvm::append_range(made.passes, passesToLLVM(/*fp8=*/false));
    std::string text = printProgram(made.program);
    text.insert(text.find('\n', text.find("module")) + 1,
                "func.func @entry() { return }\n");
    if (llvm::Error error = writeFile(input, text))
      return error;
    double before = cpuSeconds();
    if (finish(start({joinPath(MLIR_BIN, "mlir-opt"), input, "-o", lowered,
                      "--pass-pipeline=" + joinPipeline(made.passes)})) != 0 ||
        finish(start({joinPath(MLIR_BIN, "mlir-runner"), lowered, "-e=entry",
                      "-entry-point-result=void",
                      "-shared-libs=" +
                          joinPath(MLIR_LIB, "libmlir_c_runner_utils.so")})) !=
            0)
      continue;
    seconds += cpuSeconds() - before;
    ++compiled;
  }
  return llvm::Error::success();
}

llvm::Expected<double> Baseline::conclude() {
  if (compiled == 0)
    return llvm::createStringError("mlir-opt and mlir-runner in " MLIR_BIN
                                   " compiled none of the programs");
  double each = seconds / compiled;
  llvm::outs() << llvm::formatv(
      "\ntwo processes: {0:F1} ms a program ({1} of {2} compiled)\n",
      1e3 * each, compiled, tried);
  *this = Baseline(scratch);
  return each;
}

} // namespace tosafuzz::bench
