#include "bench/BackEnd.h"

#include "compiler/Compilers.h"
#include "compiler/adapters/Install.h"
#include "compiler/run/BackEnd.h"
#include "generators/Generator.h"
#include "oracles/Oracles.h"
#include "support/Files.h"
#include "support/process/Process.h"
#include "support/process/Usage.h"
#include "tosa/spec/Restrictions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz::bench {

static constexpr unsigned kRounds = 2;
static constexpr unsigned kProgramsPerRound = 32;

/// The CPU seconds of the commands that a report would quote for the job.
static llvm::Expected<double> secondsOfCommands(Compiler &compiler, Job job,
                                                const ShippedCompiler &shipped,
                                                llvm::StringRef folder) {
  job.trace = true;
  std::vector<std::string> script = compiler.run(job).texts;
  if (script.empty())
    return 0;
  for (const auto &[name, bytes] : filesOf(job))
    if (llvm::Error error = writeFile(joinPath(folder, name), bytes))
      return error;
  return runProcess({"sh", "-ec", R"(cd "$1"; PATH=$2/bin:$PATH; )" + script[0],
                     "sh", folder.str(), environmentOf(shipped)},
                    {.limits = {0, true}})
      .cpuSeconds;
}

llvm::Error measureBackEnd(const std::string &name, llvm::StringRef scratch) {
  auto made = makeCompiler({.spec = {CompilerKind::Shipped, name}});
  if (!made)
    return made.takeError();
  Compiler &compiler = **made;
  std::shared_ptr restrictions = compiler.capabilities().restrictions;
  if (!restrictions)
    return llvm::createStringError(name + " is no back end");
  GeneratorOptions options{.target = restrictions->target,
                           .restrictions = restrictions};
  Random random(1);
  double adapter = 0, commands = 0;
  unsigned judged = 0;
  for (unsigned round = 0; round < kRounds; ++round) {
    std::vector<Case> cases(kProgramsPerRound);
    for (Case &each : cases) {
      each = generateCase(Oracle::Codegen, options, random);
      each.passes.clear();
    }
    double before = cpuSeconds();
    compiler.prefetch(llvm::map_to_vector<0>(cases, firstJob));
    for (const Case &each : cases)
      judged += judgeCase(compiler, each).verdict != Verdict::Unsupported;
    adapter += cpuSeconds() - before;
    for (const Case &each : cases) {
      llvm::Expected<double> seconds = secondsOfCommands(
          compiler, firstJob(each), *findShippedCompiler(name), scratch);
      if (!seconds)
        return seconds.takeError();
      commands += *seconds;
    }
  }
  llvm::outs() << llvm::formatv(
      "{0}: {1} programs judged; a CPU second does {2:F1} through the adapter "
      "and {3:F1} with its own commands: {4:F1}x\n",
      name, judged, judged / adapter, judged / commands, commands / adapter);
  return llvm::Error::success();
}

} // namespace tosafuzz::bench
