// `bench-speed`: cases per CPU second, as ratios to the two-process baseline.

#include "bench/BackEnd.h"
#include "bench/Baseline.h"
#include "compiler/Compilers.h"
#include "corpus/CaseWriter.h"
#include "oracles/Oracles.h"
#include "reports/store/Stats.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "support/process/Usage.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <numeric>

namespace cl = llvm::cl;
namespace sys = llvm::sys;
using namespace tosafuzz;
using namespace tosafuzz::bench;
using llvm::formatv;
using llvm::outs;

namespace {

constexpr unsigned kBaselinePrograms = 80;
constexpr unsigned kRounds = 20;
constexpr llvm::StringLiteral kHeading =
    "                             ms a case, of which\n"
    "oracle    cases/s    ratio   total generate  store  passes "
    "compiler  judge   ops  judged\n";

/// The CPU time of some cases of one oracle, by where it went.
struct Costs {
  void add(const Costs &more) {
    for (double Costs::*part :
         {&Costs::cases, &Costs::generating, &Costs::storing, &Costs::judging,
          &Costs::passes, &Costs::child, &Costs::operators, &Costs::judged})
      this->*part += more.*part;
  }

  void print(llvm::StringRef name, double baseline) const {
    if (cases == 0)
      return;
    double total = generating + storing + judging;
    double perCase = 1e3 / cases;
    outs() << formatv("{0,-9}{1,8:F0}{2,8:F1}x{3,8:F2}{4,9:F2}{5,7:F2}{6,8:F2}"
                      "{7,9:F2}{8,7:F2}{9,6:F1}{10,8:P0}\n",
                      name, cases / total, baseline * cases / total,
                      total * perCase, generating * perCase, storing * perCase,
                      passes * perCase, (child - passes) * perCase,
                      (judging - child) * perCase, operators / cases,
                      judged / cases);
  }

  double cases = 0, generating = 0, storing = 0, judging = 0;
  /// Parts of `judging`.
  double passes = 0, child = 0;
  double operators = 0, judged = 0;
};

/// Takes each step for all the cases at once, since reading the clocks of
/// several processes costs more than storing a case does.
Costs measureCases(Compiler &compiler, Oracle oracle,
                   llvm::ArrayRef<unsigned> indices) {
  Costs costs{.cases = double(indices.size())};
  double last = cpuSeconds();
  auto lap = [&] {
    double now = cpuSeconds();
    return now - std::exchange(last, now);
  };
  std::vector<Case> cases;
  cases.reserve(indices.size());
  for (unsigned index : indices)
    cases.push_back(benchmarkCase(oracle, index));
  costs.generating = lap();
  for (const Case &each : cases)
    toCbor(each);
  costs.storing = lap();
  if (compiler.capabilities().batchSize > 1)
    compiler.prefetch(llvm::map_to_vector<0>(cases, firstJob));
  for (const Case &each : cases) {
    Outcome outcome = judgeCase(compiler, each);
    costs.operators += operatorCount(each.program);
    costs.judged += outcome.verdict != Verdict::Unsupported;
    costs.passes += outcome.passSeconds;
    costs.child += outcome.compilerSeconds;
  }
  cases.clear();
  costs.judging = lap();
  return costs;
}

llvm::Error measureOracles(llvm::ArrayRef<Oracle> oracles, unsigned programs,
                           Baseline &baseline) {
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  judgeCase(*compiler, benchmarkCase(Oracle::Codegen, 0));
  // By oracle, and by whether LLVM optimises.
  std::map<Oracle, std::array<Costs, 2>> costs;
  for (unsigned round = 0; round < kRounds; ++round) {
    if (llvm::Error error = baseline.measure(kBaselinePrograms / kRounds))
      return error;
    for (Oracle oracle : oracles) {

      std::array<std::vector<unsigned>, 2> indices;
      for (unsigned index = round; index < programs; index += kRounds)
        indices[benchmarkCase(oracle, index).optLevel != 0].push_back(index);
      for (auto [sum, some] : llvm::zip(costs[oracle], indices))
        sum.add(measureCases(*compiler, oracle, some));
    }
  }
  llvm::Expected<double> slow = baseline.conclude();
  if (!slow)
    return slow.takeError();
  outs() << kHeading;
  for (const auto &[oracle, parts] : costs) {
    Costs all = parts[0];
    all.add(parts[1]);
    all.print(nameOf(oracle), *slow);
  }
  costs[Oracle::Codegen][0].print("  -O0", *slow);
  costs[Oracle::Codegen][1].print("  -O1..3", *slow);

  std::vector<Case> cases(programs);
  for (auto [index, each] : llvm::enumerate(cases))
    each = benchmarkCase(Oracle::Lowering, index);
  double before = cpuSeconds();
  for (const Case &each : cases)
    evaluate(each.program, each.inputs);
  outs() << formatv("the evaluator alone: {0:F3} ms a program\n",
                    1e3 * (cpuSeconds() - before) / programs);
  return llvm::Error::success();
}

/// An outside compiler, in batches as in a campaign.
llvm::Error measureOutside(Baseline &baseline, const CompilerSpec &spec) {
  constexpr unsigned kBatches = 8;
  auto made = makeCompiler({.spec = spec, .timeoutSeconds = 2});
  if (!made)
    return made.takeError();
  Compiler &compiler = **made;
  std::map<Oracle, Costs> costs{{Oracle::Rewrite, {}}, {Oracle::Lowering, {}}};
  for (unsigned round = 0; round < kBatches; ++round) {
    if (llvm::Error error = baseline.measure(kBaselinePrograms / kBatches))
      return error;
    std::vector<unsigned> indices(compiler.capabilities().batchSize);
    std::iota(indices.begin(), indices.end(), round * indices.size());
    for (auto &[oracle, sum] : costs)
      sum.add(measureCases(compiler, oracle, indices));
  }
  llvm::Expected<double> slow = baseline.conclude();
  if (!slow)
    return slow.takeError();
  outs() << "through " << describe(spec) << ":\n" << kHeading;
  for (const auto &[oracle, sum] : costs)
    sum.print(nameOf(oracle), *slow);
  return llvm::Error::success();
}

/// Runs campaigns side by side, one per entry of `jobs`, and adds them up.
llvm::Expected<Stats> runCampaigns(llvm::StringRef scratch, unsigned seconds,
                                   llvm::ArrayRef<unsigned> jobs,
                                   const std::string &oracle = "") {
  std::vector<std::pair<std::string, sys::ProcessInfo>> running;
  for (unsigned count : jobs) {
    std::string folder = joinPath(scratch, std::to_string(running.size()));
    consumeError(removePath(folder));
    std::vector<std::string> command{TOSAFUZZ,
                                     "fuzz",
                                     "--from-scratch",
                                     "--out",
                                     folder,
                                     "--time",
                                     std::to_string(seconds),
                                     "--jobs",
                                     std::to_string(count),
                                     "--seed",
                                     std::to_string(running.size() + 1)};
    if (!oracle.empty())
      command.push_back("--oracle=" + oracle);
    running.emplace_back(folder, start(command));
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
  outs() << formatv("a campaign of {0:F0} s: {1:F0} compared cases per CPU "
                    "second, {2:F1}x; a worker held at most {3} MiB\n",
                    stats.seconds, rate, rate * baseline,
                    stats.peakWorkerBytes >> 20);
  for (const auto &[purpose, seconds] : stats.cpuSplit)
    outs() << formatv("  {0,-11}{1,6:P1}\n", purpose,
                      seconds / stats.cpuSeconds);
  for (const auto &[oracle, seconds] : stats.oracleSeconds)
    outs() << formatv("  fresh {0} cases: {1:F1}x\n", oracle,
                      baseline * double(stats.cases.at(oracle)) / seconds);
  for (const auto &[level, seconds] : stats.levelSeconds)
    outs() << formatv("  fresh codegen cases at -{0}: {1:F1}x\n", level,
                      baseline * double(stats.levelCases.at(level)) / seconds);
  outs() << formatv("  all cases, outside triage: {0:F1}x\n",
                    baseline * double(stats.caseCount()) /
                        (stats.cpuSeconds - stats.cpuSplit.at("triage")));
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
  cl::opt<std::string> shipped("compiler", cl::cat(ours),
                               cl::desc("Also run this compiler by name"));
  cl::opt<std::string> backEnd("back-end", cl::cat(ours),
                               cl::desc("Also run this back end by name"));
  cl::opt<std::string> only("oracle", cl::cat(ours),
                            cl::desc("Just this oracle, as for a profile"));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv);
  llvm::ExitOnError check("bench-speed: error: ", 2);
  outs().SetUnbuffered();

  TemporaryFolder temporary = check(TemporaryFolder::create("tosafuzz-bench"));
  const std::string &scratch = temporary.path();

  std::vector<Oracle> oracles = allOracles();
  llvm::erase_if(oracles, [&](Oracle oracle) {
    return !only.empty() && nameOf(oracle) != only;
  });
  Baseline baseline(scratch);
  if (programs != 0)
    check(measureOracles(oracles, programs, baseline));
  if (opt)
    check(measureOutside(baseline, {CompilerKind::Opt, MLIR_BIN "/mlir-opt"}));
  if (!shipped.empty())
    check(measureOutside(baseline, {CompilerKind::Shipped, shipped}));
  if (!backEnd.empty())
    check(measureBackEnd(backEnd, scratch));
  if (campaign != 0) {
    check(baseline.measure(kBaselinePrograms / 2));
    Stats stats = check(runCampaigns(scratch, campaign, {1}, only));
    check(baseline.measure(kBaselinePrograms / 2));
    describeCampaign(stats, check(baseline.conclude()));
  }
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
