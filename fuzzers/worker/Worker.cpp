#include "fuzzers/worker/Worker.h"

#include "compiler/Compilers.h"
#include "compiler/coverage/Coverage.h"
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "fuzzers/search/LibFuzzer.h"
#include "fuzzers/worker/FailureHandler.h"
#include "oracles/ManyInputs.h"
#include "oracles/Oracles.h"
#include "support/Files.h"
#include "support/process/Usage.h"

namespace tosafuzz {
namespace {

/// The share of a timed run that the corpus may take before new cases start.
constexpr double kReplayShare = 0.25;

/// libFuzzer walks its whole corpus for each new feature, and a few new blocks
/// keep a case as surely as a thousand.
constexpr size_t kBlocksPerCase = 4;

/// New keys that come closer together than this may all be due to one earlier
/// case, which damaged the compiler's memory.
constexpr uint64_t kCasesBetweenNewKeys = 4;

std::vector<std::string> libFuzzerArguments(uint64_t seed) {
  // The supervisor and the sandbox see to signals, time and memory.
  std::vector<std::string> arguments = {
      "tosafuzz", "-seed=" + std::to_string(seed % 1'000'000'000 + 1)};
  for (const char *flag :
       {"verbosity", "timeout", "rss_limit_mb", "detect_leaks", "reduce_inputs",
        "handle_segv", "handle_bus", "handle_abrt", "handle_ill", "handle_fpe",
        "handle_int", "handle_term", "handle_xfsz", "handle_usr1",
        "handle_usr2", "handle_trap"})
    arguments.push_back(std::string("-") + flag + "=0");
  arguments.emplace_back("-report_slow_units=1000000");
  return arguments;
}

class Worker {
public:
  Worker(const CampaignOptions &options, WorkerPlan given, Channel &channel,
         WorkerSlot &slot)
      : options(options), plan(std::move(given)),
        link(channel, slot, options.runs.has_value()),
        explorer(options.search, plan.seed),
        queue(std::move(plan.memory), options.compiler.spec.isExternal()),
        replays(link, options.search) {
    link.onMessage = std::bind_front(&Worker::hear, this);
    // This reaps their processes, so that `time` and batch systems count them.
    link.onFinish = [this] { compilers.reset(); };
  }

  [[noreturn]] void run();

private:
  std::unique_ptr<Compiler> make(const CompilerOptions &compilerOptions);
  void start();
  void addSeeds();
  void hear(Message &message);
  void triageWhatIsDue();
  void prepare(const Parents &parents);
  void test(Prepared &prepared);
  bool keepIfNew(const Prepared &prepared, const Outcome &outcome);

  const CampaignOptions &options;
  WorkerPlan plan;
  SupervisorLink link;
  Explorer explorer;
  TriageQueue queue;
  CorpusReplay replays;

  std::unique_ptr<Coverage> coverage;
  bool seesBlocks = false;
  std::optional<WorkerCompilers> compilers;
  std::optional<FailureHandler> failures;

  /// The first is the one that libFuzzer is about to test.
  std::deque<Prepared> ready;
  double started = wallSeconds();
  uint64_t turns = 0;
  uint64_t cases = 0;
  /// The number of cases when a failure last had a new key.
  uint64_t lastNewKey = 0;
};

std::unique_ptr<Compiler> Worker::make(const CompilerOptions &compilerOptions) {
  auto made = makeCompiler(compilerOptions);
  if (!made) {
    link.channel.send(SetupFailure{llvm::toString(made.takeError())});
    link.finish();
  }
  // Its sandbox then forks from this process as it is now, before it has grown.
  (*made)->restart();
  return link.meter.watch(std::move(*made), [this] { link.poll(); });
}

void Worker::start() {
  if (!options.compiler.spec.isExternal())
    coverage = Coverage::arm(
        llvm::is_contained(options.search.oracles, Oracle::Optimizer));
  CoverageMap map =
      coverage ? mapOf(*coverage)
               : CoverageMap{"an external compiler gives no block coverage"};
  seesBlocks = !map.functions.empty();
  link.channel.send(map);
  compilers.emplace(options, coverage.get(),
                    std::bind_front(&Worker::make, this));
  failures.emplace(link, *compilers, explorer, queue);

  for (WaitingFailure &failure : plan.waiting)
    queue.add(std::move(failure));
  for (uint64_t key : plan.claimed)
    queue.claim(key);
  if (options.search.feedback)
    for (std::string &path : plan.corpus)
      replays.addFile(std::move(path));
  explorer.planOpening(plan.index, options.jobs, plan.sweep);
  if (plan.sweep && !options.seeds.empty())
    addSeeds();
  link.charge(Purpose::Restarts);
}

void Worker::addSeeds() {
  std::vector<std::string> paths =
      llvm::expectedToOptional(listFolder(options.seeds))
          .value_or(std::vector<std::string>());
  for (size_t i = plan.index; i < paths.size(); i += options.jobs)
    if (std::optional<Case> seed = expectedToOptional(readCase(paths[i]));
        seed && options.search.admits(*seed))
      explorer.addSeed(std::move(*seed));
}

void Worker::hear(Message &message) {
  if (auto *entry = std::get_if<NewEntry>(&message))
    replays.addBytes(std::move(entry->bytes));
  else if (auto *failure = std::get_if<WaitingFailure>(&message))
    queue.claim(failure->key);
  else if (auto *done = std::get_if<Resolution>(&message))
    queue.memory.learn(done->key, done->group, done->signatures);
}

/// Triage has a share of the time, and all of it at the end of a run. The
/// worker finishes here, once nothing with a new key is left.
void Worker::triageWhatIsDue() {
  auto isOver = [&] {
    return (plan.runs && cases >= *plan.runs) ||
           (plan.deadline && wallSeconds() >= *plan.deadline);
  };
  // A short run that opened with a long triage would judge no case at all.
  auto isClosing = [&] {
    return !plan.runs && plan.deadline && cases != 0 &&
           failures->needs(*plan.deadline - wallSeconds());
  };
  while (isOver() || isClosing()) {
    if (std::optional<WaitingFailure> failure = queue.takeNew())
      failures->triage(*failure);
    else
      link.finish();
  }
  if (ready.empty() && cases != 0)
    if (std::optional<WaitingFailure> failure = queue.takeIfAffordable())
      failures->triage(*failure);
}

/// Fills `ready` with one case, or with a batch for an external compiler.
void Worker::prepare(const Parents &parents) {
  bool replayIsLate = options.seconds && !options.runs &&
                      wallSeconds() > started + kReplayShare * *options.seconds;
  size_t batch = compilers->batchSize();
  // Entries have pipelines of their own, so they cannot be run in batches.
  if (batch == 1 ? !replayIsLate || ++turns % 4 == 0 : ++turns % 2 == 0)
    if (std::optional<Prepared> replay = replays.next())
      return ready.push_back(std::move(*replay));

  link.hold("");
  if (plan.runs)
    batch = std::min<size_t>(batch, *plan.runs - cases);
  for (Candidate &candidate :
       explorer.proposeBatch(parents, batch, compilers->mixesPipelines())) {
    std::string bytes = toCbor(candidate.testCase);
    Prepared &added =
        ready.emplace_back(std::move(candidate), std::move(bytes));
    if (takesMoreInputs(*compilers->compiler, added.candidate.testCase))
      added.moreInputs = explorer.moreInputsFor(added.candidate.testCase);
  }
  if (batch == 1)
    return;
  std::vector<Job> jobs;
  jobs.reserve(ready.size());
  for (const Prepared &each : ready)
    jobs.push_back(
        firstJobOnManyInputs(each.candidate.testCase, each.moreInputs));
  compilers->prefetch(jobs);
}

/// Adds a case that reached something new to the corpus, and prunes an entry
/// that did not.
bool Worker::keepIfNew(const Prepared &prepared, const Outcome &outcome) {
  std::vector<uint32_t> blocks;
  if (coverage)
    blocks = coverage->takeNewBlocks();
  llvm::append_range(link.progress.blocks, blocks);
  // Which blocks of a hash table run depends on addresses, so a run that is to
  // repeat exactly counts blocks but does not go by them.
  bool exact = options.runs && options.jobs == 1;
  blocks.resize(std::min(blocks.size(), exact ? 0 : kBlocksPerCase));
  bool kept =
      explorer.observe(prepared.candidate, prepared.bytes, outcome, blocks);
  if (kept && prepared.candidate.origin != Origin::Replay &&
      prepared.bytes.size() <= kMaxCaseBytes)
    link.channel.send(NewEntry{prepared.bytes});
  // Only a worker that sees all that an entry reaches can tell it is useless.
  if (!kept && !prepared.path.empty() && plan.prunes && seesBlocks && !exact)
    link.channel.send(DeadEntry{prepared.path});
  return kept;
}

void Worker::test(Prepared &prepared) {
  const Candidate &candidate = prepared.candidate;
  const Case &testCase = candidate.testCase;
  bool replayed = candidate.origin == Origin::Replay;
  link.hold(prepared.bytes);
  size_t passCount = testCase.passes.size();
  llvm::ArrayRef moreInputs = prepared.moreInputs;
  Outcome outcome = compilers->judge(prepared.candidate.testCase, moreInputs);
  // The inputs that failed are the case's now, and passes that refused are not.
  if ((outcome.failure && !moreInputs.empty()) ||
      testCase.passes.size() != passCount)
    prepared.bytes = toCbor(testCase);
  std::optional<Failure> baselineFailure;
  if (compilers->baseline && outcome.verdict == Verdict::Pass)
    baselineFailure = judgeCase(*compilers->baseline, testCase).failure;
  bool kept = keepIfNew(prepared, outcome);

  bool died = outcome.failure && isFatal(outcome.failure->kind);
  double cost = link.charge(
      replayed || died ? Purpose::Restarts : Purpose::Fresh, &testCase);
  queue.earn(cost);
  const Node *culprit = nullptr;
  if (outcome.failure || baselineFailure) {
    uint64_t keysBefore = failures->newKeys;
    if (outcome.failure)
      culprit = failures->add(prepared, *outcome.failure, /*onBaseline=*/false);
    else
      failures->add(prepared, *baselineFailure, /*onBaseline=*/true);
    // An external compiler would lose its batch.
    if (failures->newKeys != keysBefore &&
        std::exchange(lastNewKey, cases) + kCasesBetweenNewKeys > cases &&
        ready.size() == 1)
      compilers->compiler->restart();
    double bucketing = link.charge(Purpose::Triage);
    queue.chargeBucketing(bucketing);
    cost += bucketing;
  }
  if (replayed)
    return;
  explorer.scheduler.charge(testCase.oracle, cost);
  link.tally.count(candidate, outcome, kept, culprit);
  ++cases;
}

void Worker::run() {
  start();
  FuzzTarget target;
  target.mutate = [&](const Parents &parents) -> std::string {
    link.poll();
    triageWhatIsDue();
    if (ready.empty())
      prepare(parents);
    const std::string &bytes = ready.front().bytes;
    return bytes.size() <= parents.maxSize ? bytes : "too large to keep";
  };
  // Apart from its opening probes, libFuzzer tests just what the mutator gave.
  target.test = [&](llvm::StringRef) {
    if (ready.empty())
      return false;
    test(ready.front());
    ready.pop_front();
    return true;
  };
  runLibFuzzer(libFuzzerArguments(plan.seed), target);
}

} // namespace

void runWorker(const CampaignOptions &options, WorkerPlan plan,
               Channel &channel, WorkerSlot &slot) {
  Worker(options, std::move(plan), channel, slot).run();
}

} // namespace tosafuzz
