// `bench-model`: the reference evaluator on a model of real size. One process
// measures one model, so that the peak memory is that model's.

#include "bench/MobileNet.h"
#include "compiler/mlir/Text.h"
#include "compiler/mlir/reader/Reader.h"
#include "generators/Generator.h"
#include "generators/grow/Inputs.h"
#include "support/Files.h"
#include "support/process/Usage.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/resource.h>

namespace cl = llvm::cl;
using namespace tosafuzz;

static llvm::Expected<Case> readProgram(llvm::StringRef path) {
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  std::vector<Source> sources = readSources(*text, path);
  if (sources.empty() || !sources[0].error.empty())
    return llvm::createStringError(
        sources.empty() ? "'" + path.str() + "' has no program"
                        : sources[0].location + ": " + sources[0].error);
  Case read{sources[0].program};
  Random random(0);
  if (llvm::Error error = drawInputs(read.program, sources[0].inputs, random)
                              .moveInto(read.inputs))
    return error;
  return read;
}

static llvm::Error measure(const Model &model, Element element) {
  Legality legality = checkProgram(model.program);
  if (!legality.isLegal())
    return llvm::createStringError(toString(legality.violations.front()));
  double before = cpuSeconds();
  Evaluation evaluation = evaluate(model.program, model.inputs);
  double seconds = cpuSeconds() - before;
  if (evaluation.stop)
    return llvm::createStringError(evaluation.stop->message);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  llvm::outs() << llvm::formatv("{0,-4} {1,4} operators {2,5} million "
                                "multiply-adds {3,7:F2} s {4,5} MiB\n",
                                nameOf(element), operatorCount(model.program),
                                model.multiplyAdds / 1'000'000, seconds,
                                usage.ru_maxrss / 1024);
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  cl::OptionCategory ours("bench-model options");
  cl::opt<bool> useFloat("float", cl::desc("f32 rather than int8"),
                         cl::cat(ours));
  cl::opt<unsigned> images("images", cl::desc("The batch size"), cl::init(1),
                           cl::cat(ours));
  cl::opt<std::string> write("write", cl::value_desc("FILE"), cl::cat(ours),
                             cl::desc("Write the model instead of timing it"));
  cl::opt<std::string> bury("bury", cl::value_desc("FILE"), cl::cat(ours),
                            cl::desc("Put this small program into the model"));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv);
  llvm::ExitOnError check("bench-model: error: ", 2);

  Element element = useFloat ? Element::F32 : Element::I8;
  Case buried = bury.empty() ? Case() : check(readProgram(bury));
  Model model = buildMobileNet(element, std::max(1U, images.getValue()),
                               /*seed=*/1, &buried);
  if (write.empty())
    check(measure(model, element));
  else
    check(writeFile(write,
                    printProgram(model.program, {.inputs = model.inputs})));
}
