// `bench-speed`: cases per CPU second, as ratios to the way that published MLIR
// fuzzers work, which is to start mlir-opt and mlir-runner for every program.

#include "compiler/Lowering.h"
#include "compiler/Text.h"
#include "corpus/CaseFormat.h"
#include "corpus/Pipeline.h"
#include "fuzzers/Usage.h"
#include "generators/Pipelines.h"
#include "oracles/Oracles.h"
#include "reports/Stats.h"
#include "tosa/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

namespace cl = llvm::cl;
namespace sys = llvm::sys;
using namespace tosafuzz;
using llvm::formatv;
using llvm::outs;

namespace {

using Arguments = std::vector<std::string>;

/// Case `index` has the same program for every oracle that compares values.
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

sys::ProcessInfo start(const Arguments &arguments) {
  std::vector<llvm::StringRef> words(arguments.begin(), arguments.end());
  return sys::ExecuteNoWait(words[0], words, std::nullopt, {"", "", ""});
}

int finish(const sys::ProcessInfo &process) {
  return process.Pid == 0 ? -1 : sys::Wait(process, std::nullopt).ReturnCode;
}

/// CPU seconds per program. It compiles each but spares it the run and the
/// comparison, and leaves out those that fail, all of which favours it.
llvm::Expected<double> twoProcessSeconds(llvm::StringRef scratch,
                                         unsigned programs) {
  std::string input = joinPath(scratch, "in.mlir");
  std::string lowered = joinPath(scratch, "lowered.mlir");
  double seconds = 0;
  unsigned compiled = 0;
  for (unsigned index = 0; index < programs; ++index) {
    Case made = benchmarkCase(Oracle::Lowering, index);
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
  if (compiled == 0)
    return llvm::createStringError("mlir-opt and mlir-runner in " MLIR_BIN
                                   " compiled none of the programs");
  outs() << formatv(
      "two processes: {0:F1} ms a program ({1} of {2} compiled)\n",
      1e3 * seconds / compiled, compiled, programs);
  return seconds / compiled;
}

void measureOracle(Compiler &compiler, Oracle oracle, unsigned programs,
                   double baseline) {
  double generating = 0, storing = 0, judging = 0, passes = 0, child = 0;
  size_t operators = 0, judged = 0;
  judgeCase(compiler, benchmarkCase(oracle, 0));
  double last = cpuSeconds();
  auto lap = [&] {
    double now = cpuSeconds();
    return now - std::exchange(last, now);
  };
  for (unsigned index = 0; index < programs; ++index) {
    Case made = benchmarkCase(oracle, index);
    generating += lap();
    toCbor(made);
    storing += lap();
    Outcome outcome = judgeCase(compiler, made);
    judging += lap();
    operators += operatorCount(made.program);
    judged += outcome.verdict != Verdict::Unsupported;
    passes += outcome.passSeconds;
    child += outcome.compilerSeconds;
  }
  double total = generating + storing + judging;
  double perCase = 1e3 / programs;
  outs() << formatv("{0,-9}{1,8:F0}{2,8:F1}x{3,8:F2}{4,9:F2}{5,7:F2}{6,8:F2}"
                    "{7,9:F2}{8,7:F2}{9,6:F1}{10,8:P0}\n",
                    nameOf(oracle), programs / total,
                    baseline * programs / total, total * perCase,
                    generating * perCase, storing * perCase, passes * perCase,
                    (child - passes) * perCase, (judging - child) * perCase,
                    double(operators) / programs, double(judged) / programs);
}

void measureOracles(unsigned programs, double baseline) {
  outs() << "\n                             ms a case, of which\n"
            "oracle    cases/s    ratio   total generate  store  passes "
            "compiler  judge   ops  judged\n";
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  for (Oracle oracle : allOracles())
    measureOracle(*compiler, oracle,
                  oracle == Oracle::Codegen ? (programs + 4) / 5 : programs,
                  baseline);

  double seconds = 0;
  for (unsigned index = 0; index < programs; ++index) {
    Case made = benchmarkCase(Oracle::Lowering, index);
    double before = cpuSeconds();
    evaluate(made.program, made.inputs);
    seconds += cpuSeconds() - before;
  }
  outs() << formatv("the evaluator alone: {0:F3} ms a program\n",
                    1e3 * seconds / programs);
}

/// As in a campaign, the cases of a batch share a pipeline where it suits them.
void measureOpt(Compiler &compiler, Oracle oracle, double baseline) {
  constexpr size_t kPrograms = 320;
  Random random(0);
  size_t made = 0, judged = 0;
  double before = cpuSeconds();
  while (made < kPrograms) {
    std::vector<Case> batch(compiler.batchSize());
    for (Case &each : batch)
      each = benchmarkCase(oracle, made++);
    Arguments shared = batch.front().passes;
    if (oracle == Oracle::Lowering)
      shared = llvm::max_element(batch, [](const Case &a, const Case &b) {
                 return a.passes.size() < b.passes.size();
               })->passes;
    std::vector<Job> jobs;
    for (Case &each : batch) {
      each.passes = shared;
      refitPipeline(each, {}, random);
      jobs.push_back(firstJob(each));
    }
    compiler.prefetch(jobs);
    for (const Case &each : batch)
      judged += judgeCase(compiler, each).verdict != Verdict::Unsupported;
  }
  double rate = made / (cpuSeconds() - before);
  outs() << formatv(
      "{0} through --opt: {1:F0} cases/s, {2:F1}x, {3:P0} judged\n",
      nameOf(oracle), rate, rate * baseline, double(judged) / made);
}

/// Runs campaigns side by side, one per entry of `jobs`, and adds them up.
llvm::Expected<Stats> runCampaigns(llvm::StringRef scratch, unsigned seconds,
                                   llvm::ArrayRef<unsigned> jobs) {
  std::vector<std::pair<std::string, sys::ProcessInfo>> running;
  for (unsigned count : jobs) {
    std::string folder = joinPath(scratch, std::to_string(running.size()));
    std::ignore = sys::fs::remove_directories(folder);
    running.emplace_back(
        folder,
        start({TOSAFUZZ, "fuzz", "--from-scratch", "--out", folder, "--time",
               std::to_string(seconds), "--jobs", std::to_string(count),
               "--seed", std::to_string(running.size() + 1)}));
  }
  for (const auto &[folder, process] : running)
    finish(process);
  Stats sum;
  for (const auto &[folder, process] : running) {
    llvm::Expected<Stats> stats = readStats(folder);
    if (!stats)
      return stats.takeError();
    sum.add(*stats);
  }
  return sum;
}

void describeCampaign(const Stats &stats, double baseline) {
  double rate = stats.comparedCases / stats.cpuSeconds;
  outs() << formatv("\na campaign of {0:F0} s: {1:F0} compared cases per CPU "
                    "second, {2:F1}x; a worker held at most {3} MiB\n",
                    stats.seconds, rate, rate * baseline,
                    stats.peakWorkerBytes >> 20);
  for (const auto &[purpose, seconds] : stats.cpuSplit)
    outs() << formatv("  {0,-11}{1,6:P1}\n", purpose,
                      seconds / stats.cpuSeconds);
  auto late = llvm::find_if(stats.history, [](const Stats::Sample &sample) {
    return sample.cpuSeconds >= 120;
  });
  if (stats.history.end() - late < 2)
    return;
  const Stats::Sample &last = stats.history.back();
  outs() << formatv("  after two minutes, {0:P1} on fresh cases\n",
                    (last.freshSeconds - late->freshSeconds) /
                        (last.cpuSeconds - late->cpuSeconds));
}

} // namespace

int main(int argc, char **argv) {
  cl::OptionCategory ours("bench-speed options");
  cl::opt<unsigned> programs("programs", cl::init(2000), cl::cat(ours),
                             cl::desc("Programs for each oracle"));
  cl::opt<unsigned> campaign("campaign", cl::cat(ours),
                             cl::value_desc("SECONDS"),
                             cl::desc("Also run a default campaign"));
  cl::opt<unsigned> scaling(
      "scaling", cl::cat(ours), cl::value_desc("SECONDS"),
      cl::desc("Also compare two jobs with two campaigns"));
  cl::opt<bool> opt("opt", cl::cat(ours),
                    cl::desc("Also run the stock mlir-opt as --opt"));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv);
  llvm::ExitOnError check("bench-speed: error: ", 2);
  outs().SetUnbuffered();

  llvm::SmallString<128> scratch;
  check(llvm::errorCodeToError(
      sys::fs::createUniqueDirectory("tosafuzz-bench", scratch)));
  llvm::scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(scratch); });

  double baseline = check(twoProcessSeconds(scratch, /*programs=*/40));
  if (programs != 0)
    measureOracles(programs, baseline);
  if (opt) {
    auto compiler = check(makeCompiler({.opt = MLIR_BIN "/mlir-opt"}));
    for (Oracle oracle : {Oracle::Rewrite, Oracle::Lowering})
      measureOpt(*compiler, oracle, baseline);
  }
  if (campaign != 0)
    describeCampaign(check(runCampaigns(scratch, campaign, {1})), baseline);
  if (scaling != 0) {
    Stats together = check(runCampaigns(scratch, scaling, {2}));
    Stats apart = check(runCampaigns(scratch, scaling, {1, 1}));
    outs() << formatv(
        "\ntwo jobs compare {0} cases in {1} s, which is {2:P0} of "
        "what two campaigns side by side do\n",
        together.comparedCases, scaling.getValue(),
        double(together.comparedCases) / apart.comparedCases);
  }
}
