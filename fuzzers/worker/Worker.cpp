#include "fuzzers/worker/Worker.h"

#include "compiler/Compilers.h"
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "fuzzers/worker/Meter.h"
#include "fuzzers/worker/Tally.h"
#include "fuzzers/worker/WorkerCompilers.h"
#include "oracles/Oracles.h"
#include "support/Files.h"
#include "support/process/Usage.h"

#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

constexpr double kProgressSeconds = 0.5;
/// The share of a timed run that the corpus may take before new cases start.
constexpr double kReplayShare = 0.25;
/// What the scheduler counts a new key and a new signature as, in new entries.
constexpr double kKeyReward = 0.1;
constexpr double kSignatureReward = 20;

/// Triage favours wrong values, and what the linked MLIR does not share with a
/// user's compiler.
constexpr unsigned kMiscompileWeight = 3;
constexpr unsigned kPeculiarWeight = 8;

/// libFuzzer walks its whole corpus for each new feature, and a few new blocks
/// keep a case as surely as a thousand.
constexpr size_t kBlocksPerCase = 4;

/// New keys that come closer together than this are suspicious.
constexpr uint64_t kCasesBetweenNewKeys = 4;

bool isExternal(const CompilerOptions &compiler) {
  return compiler.spec.isExternal();
}

/// A case between the mutator and the test.
struct Prepared {
  Candidate candidate;
  std::string bytes;
  /// The corpus file that it came from.
  std::string path;
};

class Worker {
public:
  Worker(const CampaignOptions &options, WorkerPlan given, Channel &channel,
         WorkerSlot &slot)
      : options(options), plan(std::move(given)), channel(channel), slot(slot),
        meter(options.runs.has_value()), explorer(options.search, plan.seed),
        queue(std::move(plan.memory), isExternal(options.compiler)) {}

  [[noreturn]] void run();

private:
  std::unique_ptr<Compiler> make(const CompilerOptions &compilerOptions);
  void start();
  void keepInTouch();
  void report();
  [[noreturn]] void finish();
  void hold(llvm::StringRef bytes, std::optional<uint64_t> key = {});
  double book(llvm::StringRef purpose);

  std::optional<Prepared> nextReplay();
  void prepare(const Parents &parents);
  void test(const Prepared &prepared);
  const Node *sight(const Prepared &prepared, const Failure &failure,
                    bool onBaseline);
  void resolve(const WaitingFailure &failure);

  const CampaignOptions &options;
  WorkerPlan plan;
  Channel &channel;
  WorkerSlot &slot;
  Meter meter;
  Explorer explorer;
  TriageQueue queue;
  Tally tally;
  Progress progress;

  std::unique_ptr<Coverage> coverage;
  std::optional<WorkerCompilers> compilers;

  /// The first is the one that libFuzzer is about to test.
  std::deque<Prepared> ready;
  /// Corpus files, and other workers' entries, that wait to be replayed.
  std::deque<Prepared> replays;
  double started = wallSeconds();
  double lastReport = started;
  uint64_t turns = 0;
  uint64_t cases = 0;
  /// The number of cases when a failure last had a new key.
  uint64_t lastNewKey = 0;
};

std::unique_ptr<Compiler> Worker::make(const CompilerOptions &compilerOptions) {
  auto made = makeCompiler(compilerOptions);
  if (!made) {
    channel.send(SetupFailure{llvm::toString(made.takeError())});
    finish();
  }
  // Its sandbox then forks from this process as it is now, before it has grown.
  (*made)->restart();
  return meter.watch(std::move(*made), [this] { keepInTouch(); });
}

void Worker::start() {
  if (!isExternal(options.compiler))
    coverage = Coverage::arm();
  channel.send(
      coverage ? mapOf(*coverage)
               : CoverageMap{"an external compiler gives no block coverage"});
  compilers.emplace(options, coverage.get(),
                    std::bind_front(&Worker::make, this));

  for (WaitingFailure &failure : plan.suspects)
    queue.add(std::move(failure));
  for (uint64_t key : plan.claimed)
    queue.claim(key);
  if (options.search.feedback)
    for (std::string &path : plan.corpus)
      replays.push_back({.path = std::move(path)});
  explorer.planOpening(plan.index, options.jobs, plan.sweep);
  if (plan.sweep && !options.seeds.empty()) {
    std::vector<std::string> paths =
        llvm::expectedToOptional(listFolder(options.seeds))
            .value_or(std::vector<std::string>());
    for (size_t i = plan.index; i < paths.size(); i += options.jobs)
      if (std::optional<Case> seed = expectedToOptional(readCase(paths[i]));
          seed && options.search.admits(*seed))
        explorer.addSeed(std::move(*seed));
  }
  book("restarts");
}

/// Puts the CPU time since the last call down to `purpose`, and gives its cost.
double Worker::book(llvm::StringRef purpose) {
  Meter::Lap lap = meter.lap();
  tally.stats.cpuSeconds += lap.cpuSeconds;
  tally.stats.cpuSplit[purpose.str()] += lap.cpuSeconds;
  if (purpose == "fresh")
    tally.stats
        .oracleSeconds[nameOf(ready.front().candidate.testCase.oracle).str()] +=
        lap.cpuSeconds;
  return lap.cost;
}

void Worker::report() {
  progress.stats = toJson(tally.take(), /*indented=*/false);
  channel.send(std::exchange(progress, {}));
  lastReport = wallSeconds();
}

void Worker::finish() {
  // This reaps their processes, so that `time` and batch systems count them.
  compilers.reset();
  book(slot.key ? "triage" : "restarts");
  report();
  channel.flush(/*wait=*/true);
  slot.finished = true;
  // libFuzzer has no way to return, and takes `exit` for a failure.
  std::_Exit(0);
}

void Worker::keepInTouch() {
  ++slot.heartbeat;
  if (slot.stop)
    finish();
  if (wallSeconds() < lastReport + kProgressSeconds)
    return;
  report();
  for (Message &message : channel.receive()) {
    if (auto *entry = std::get_if<NewEntry>(&message))
      replays.push_back({.bytes = std::move(entry->bytes)});
    else if (auto *failure = std::get_if<WaitingFailure>(&message))
      queue.claim(failure->key);
    else if (auto *done = std::get_if<Resolution>(&message))
      queue.memory.learn(done->key, done->group, done->signatures);
  }
}

void Worker::hold(llvm::StringRef bytes, std::optional<uint64_t> key) {
  slot.key = key;
  slot.size = bytes.size() <= kMaxCaseBytes ? bytes.size() : 0;
  std::copy_n(bytes.begin(), slot.size, slot.bytes);
}

std::optional<Prepared> Worker::nextReplay() {
  while (!replays.empty()) {
    Prepared replay = std::move(replays.front());
    replays.pop_front();
    if (!replay.path.empty()) {
      // Another worker may have had it pruned.
      std::optional<std::string> bytes =
          expectedToOptional(readFile(replay.path));
      if (!bytes)
        continue;
      replay.bytes = std::move(*bytes);
    }
    hold(replay.bytes);
    llvm::Expected<Case> parsed = parseCase(replay.bytes);
    if (!parsed) {
      channel.send(DeadEntry{replay.path, toString(parsed.takeError())});
    } else if (options.search.admits(*parsed) &&
               replay.bytes.size() <= kMaxCaseBytes) {
      replay.candidate = {std::move(*parsed), Origin::Replay};
      return replay;
    }
  }
  return std::nullopt;
}

/// Fills `ready` with one case, or with a batch for an external compiler.
void Worker::prepare(const Parents &parents) {
  bool hurried = options.seconds && !options.runs &&
                 wallSeconds() > started + kReplayShare * *options.seconds;
  size_t batch = compilers->batchSize();
  // Entries have pipelines of their own, so they cannot be run in batches.
  if (batch == 1 ? !hurried || ++turns % 4 == 0 : ++turns % 2 == 0)
    if (std::optional<Prepared> replay = nextReplay())
      return ready.push_back(std::move(*replay));

  hold("");
  if (plan.runs)
    batch = std::min<size_t>(batch, *plan.runs - cases);

  for (Candidate &candidate :
       explorer.proposeBatch(parents, batch, compilers->mixesPipelines())) {
    std::string bytes = toCbor(candidate.testCase);
    ready.push_back({std::move(candidate), std::move(bytes)});
  }
  if (batch == 1)
    return;
  std::vector<Job> jobs;
  jobs.reserve(ready.size());
  for (const Prepared &each : ready)
    jobs.push_back(firstJob(each.candidate.testCase));
  compilers->prefetch(jobs);
}

/// Counts a failure, and queues it if it may be new. Returns the guilty node.
const Node *Worker::sight(const Prepared &prepared, const Failure &failure,
                          bool onBaseline) {
  const Case &testCase = prepared.candidate.testCase;
  Bucket bucket = compilers->bucket(testCase, failure, onBaseline);
  const Node *culprit = nullptr;
  if (bucket.culprit) {
    culprit = findNode(testCase.program, *bucket.culprit);
    explorer.steering.noteCulprit(testCase.oracle, *bucket.culprit);
  }

  std::string family = (nameOf(failure.kind) + nameOf(testCase.oracle) +
                        (culprit ? nameOf(culprit->op) : failure.op) +
                        nameOf(failure.symptom) + failure.rule)
                           .str();
  WaitingFailure waiting{
      mixBits(bucket.key, onBaseline),
      mixBits(llvm::xxh3_64bits(family) + bucket.isExternalOnly, onBaseline),
      onBaseline};
  waiting.weight = (bucket.isExternalOnly ? kPeculiarWeight : 1) *
                   (failure.kind == Kind::Miscompile ? kMiscompileWeight : 1);
  using Sighting = TriageQueue::Sighting;
  Sighting sighting = queue.see(waiting.key, waiting.group);
  if (sighting == Sighting::New || prepared.candidate.origin != Origin::Replay)
    progress.hits.push_back(waiting.key);
  if (sighting == Sighting::Repeat)
    return culprit;

  waiting.bytes = prepared.bytes;
  waiting.urgent =
      compilers->baseline &&
      (onBaseline || !judgeCase(*compilers->baseline, testCase).failure);
  if (sighting == Sighting::New) {
    // A wild write by an earlier case may be what failed, and would go on to
    // make every case look new. An external compiler would lose its batch.
    if (std::exchange(lastNewKey, cases) + kCasesBetweenNewKeys > cases &&
        ready.size() == 1)
      compilers->compiler->restart();
    channel.send(waiting);
    explorer.scheduler.reward(testCase.oracle, kKeyReward);
  }
  queue.add(std::move(waiting), sighting);
  return culprit;
}

void Worker::test(const Prepared &prepared) {
  const Candidate &candidate = prepared.candidate;
  const Case &testCase = candidate.testCase;
  bool replayed = candidate.origin == Origin::Replay;
  hold(prepared.bytes);
  Outcome outcome = compilers->judge(testCase);
  std::optional<Failure> baselineFailure;
  if (compilers->baseline && outcome.verdict == Verdict::Pass)
    baselineFailure = judgeCase(*compilers->baseline, testCase).failure;

  std::vector<uint32_t> blocks;
  if (coverage)
    blocks = coverage->takeNewBlocks();
  llvm::append_range(progress.blocks, blocks);
  // Which blocks of a hash table run depends on addresses, so a run that is to
  // repeat exactly counts blocks but does not go by them.
  bool exact = options.runs && options.jobs == 1;
  blocks.resize(std::min(blocks.size(), exact ? 0 : kBlocksPerCase));
  bool kept = explorer.observe(candidate, prepared.bytes, outcome, blocks);
  if (kept && !replayed && prepared.bytes.size() <= kMaxCaseBytes)
    channel.send(NewEntry{prepared.bytes});
  // Only one worker prunes, and only one that sees all that an entry reaches.
  if (!kept && !prepared.path.empty() && plan.index == 0 && coverage && !exact)
    channel.send(DeadEntry{prepared.path});

  bool died = outcome.failure && (outcome.failure->kind == Kind::Crash ||
                                  outcome.failure->kind == Kind::Hang);
  double cost = book(replayed || died ? "restarts" : "fresh");
  queue.earn(cost);
  const Node *culprit = nullptr;
  if (outcome.failure || baselineFailure) {
    if (outcome.failure)
      culprit = sight(prepared, *outcome.failure, /*onBaseline=*/false);
    else
      sight(prepared, *baselineFailure, /*onBaseline=*/true);
    double guessing = book("triage");
    queue.chargeBucketing(guessing);
    cost += guessing;
  }
  if (replayed)
    return;
  explorer.scheduler.charge(testCase.oracle, cost);
  tally.count(candidate, outcome, kept, culprit);
  ++cases;
}

void Worker::resolve(const WaitingFailure &failure) {
  hold(failure.bytes, failure.key);
  std::optional<Case> testCase = expectedToOptional(parseCase(failure.bytes));
  Resolution done =
      testCase ? compilers->resolve(failure, *testCase)
               : Resolution{failure.key, failure.group, failure.onBaseline};
  if (size_t found = queue.memory.learn(done.key, done.group, done.signatures))
    explorer.scheduler.reward(testCase->oracle, kSignatureReward * found);
  queue.chargeTriage(book("triage"));
  hold("");
  // The hits go first, so that a finding is written with them.
  report();
  channel.send(done);
}

void Worker::run() {
  start();
  FuzzTarget target;
  target.mutate = [&](const Parents &parents) -> std::string {
    keepInTouch();
    if (plan.runs && cases >= *plan.runs) {
      while (std::optional<WaitingFailure> failure = queue.takeNew())
        resolve(*failure);
      finish();
    }
    if (ready.empty()) {
      // A short run that opened with a long triage would judge no case at all.
      if (std::optional<WaitingFailure> failure =
              cases == 0 ? std::nullopt : queue.takeIfAffordable())
        resolve(*failure);
      prepare(parents);
    }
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
  // The supervisor and the sandbox see to signals, time and memory.
  std::vector<std::string> arguments = {
      "tosafuzz", "-seed=" + std::to_string(plan.seed % 1'000'000'000 + 1)};
  for (const char *flag :
       {"verbosity", "timeout", "rss_limit_mb", "detect_leaks", "reduce_inputs",
        "handle_segv", "handle_bus", "handle_abrt", "handle_ill", "handle_fpe",
        "handle_int", "handle_term", "handle_xfsz", "handle_usr1",
        "handle_usr2", "handle_trap"})
    arguments.push_back(std::string("-") + flag + "=0");
  arguments.emplace_back("-report_slow_units=1000000");
  runLibFuzzer(std::move(arguments), target);
}

} // namespace

void runWorker(const CampaignOptions &options, WorkerPlan plan,
               Channel &channel, WorkerSlot &slot) {
  Worker(options, std::move(plan), channel, slot).run();
}

} // namespace tosafuzz
