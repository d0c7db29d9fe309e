#include "reports/store/Replay.h"

#include "oracles/Oracles.h"
#include "support/Enums.h"
#include "tosa/spec/Legality.h"
#include "triage/Triage.h"
#include "compiler/Compilers.h"

#include "llvm/Support/Errno.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tosafuzz {

llvm::ArrayRef<Replayed> allReplayed() {
  static constexpr auto kAll = enumerators<Replayed, 7>();
  return kAll;
}

llvm::StringRef nameOf(Replayed result) {
  static constexpr llvm::StringLiteral kNames[] = {
      "still fails",       "now passes",       "still passes",      "regressed",
      "fails differently", "cannot be judged", "outside the target"};
  return kNames[static_cast<size_t>(result)];
}

bool isSameBug(Compiler &compiler, const Regression &entry,
               const Failure &failure) {
  // What undefined behaviour does is not the same from one run to the next.
  if (failure.kind != entry.kind)
    return entry.flaky || entry.hasKindOf(failure);
  bool looksAlike =
      failure.step == entry.step && failure.symptom == entry.symptom;
  // Two causes may both give wrong values, but hardly the same ones.
  if (looksAlike &&
      (failure.kind != Kind::Miscompile || failure.message == entry.message))
    return true;
  Finding now = explain(compiler, entry.reduced, failure);
  // Another recipe's signature says nothing, and its symptoms little.
  if (entry.signatureVersion != kSignatureVersion)
    return looksAlike || (now.blame.step == entry.blamed &&
                          now.blame.pattern == entry.pattern);
  if (answersTo(entry, now.signature))
    return true;
  // Not every compiler can name its patterns, and signatures hold those names.
  if (now.blame.pattern.empty() != entry.pattern.empty())
    return looksAlike && now.blame.step == entry.blamed;
  return llvm::any_of(
      triage(compiler, entry.reduced, failure, {.findAll = false}),
      [&](const Finding &found) { return answersTo(entry, found.signature); });
}

Outcome rerun(Compiler &compiler, const Case &testCase, bool flaky) {
  constexpr int kFlakyTries = 8;
  Outcome outcome;
  for (int tries = flaky ? kFlakyTries : 1; tries > 0 && !outcome.failure;
       --tries) {
    compiler.restart();
    outcome = judgeCase(compiler, testCase);
  }
  return outcome;
}

static bool isUnjudged(const Outcome &outcome) {
  return outcome.verdict == Verdict::Unpredictable ||
         outcome.verdict == Verdict::Unsupported;
}

std::string whyOutside(const Target &target, const Case &testCase) {
  Legality there = checkProgram(testCase.program, target);
  if (there.isLegal() ||
      !checkProgram(testCase.program, testCase.target).isLegal())
    return "";
  return toString(there.violations.front());
}

ReplayResult replayEntry(Compiler &compiler, const Regression &entry,
                         Compiler *baseline) {
  compiler.restart();
  Outcome outcome = judgeCase(compiler, entry.reduced);
  if (isUnjudged(outcome))
    return {entry.folder, Replayed::Unjudged, outcome.reason};
  bool open = entry.isOpenFor(compiler.id());
  if (baseline) {
    Outcome old = rerun(*baseline, entry.reduced, entry.flaky);
    if (isUnjudged(old))
      return {entry.folder, Replayed::Unjudged,
              "with the baseline: " + old.reason};
    if (old.failure && outcome.failure &&
        (entry.flaky || old.failure->kind == outcome.failure->kind))
      return {entry.folder, Replayed::StillFails, entry.summary};
    open = old.failure && !outcome.failure;
  }
  if (!outcome.failure)
    return {entry.folder, open ? Replayed::NowPasses : Replayed::StillPasses,
            entry.summary};
  const Failure &failure = *outcome.failure;
  if (isSameBug(compiler, entry, failure))
    return {entry.folder, open ? Replayed::StillFails : Replayed::Regressed,
            entry.summary};
  return {
      entry.folder, Replayed::FailsDifferently,
      nameOf(failure.kind).str() +
          (failure.step == Stage::None ? "" : " in " + nameOf(failure.step)) +
          ": " + failure.message + " (recorded: " + entry.summary + ")"};
}

namespace {

/// Where a worker leaves one result for its parent. Zeros mean none.
struct Slot {
  static constexpr size_t kMaxDetail = 1000;
  bool done;
  Replayed result;
  double seconds;
  char detail[kMaxDetail + 1];
};

} // namespace

static ReplayResult replayFolder(Compiler &compiler, Compiler *baseline,
                                 const ReplayOptions &options,
                                 llvm::StringRef folder) {
  llvm::Expected<Regression> entry = readRegression(folder);
  if (!entry)
    return {.detail = llvm::toString(entry.takeError())};
  if (options.retarget)
    if (std::string why =
            whyOutside(options.retarget(entry->reduced.target), entry->reduced);
        !why.empty())
      return {.result = Replayed::OutsideTarget, .detail = why};
  return replayEntry(compiler, *entry, baseline);
}

static void work(llvm::ArrayRef<std::string> folders,
                 const CompilerOptions &compilerOptions,
                 const ReplayOptions &options, std::atomic<size_t> &next,
                 Slot *slots) {
  std::unique_ptr<Compiler> compiler, baseline;
  std::string trouble =
      llvm::toString(makeCompiler(compilerOptions).moveInto(compiler));
  if (options.baseline)
    trouble +=
        llvm::toString(makeCompiler(*options.baseline).moveInto(baseline));
  for (size_t index = next++; index < folders.size(); index = next++) {
    auto start = std::chrono::steady_clock::now();
    ReplayResult result =
        trouble.empty()
            ? replayFolder(*compiler, baseline.get(), options, folders[index])
            : ReplayResult{.detail = trouble};
    Slot &slot = slots[index];
    slot.result = result.result;
    slot.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
            .count();
    result.detail.copy(slot.detail, Slot::kMaxDetail);
    slot.done = true;
  }
}

/// Processes rather than threads, because each compiler forks its sandbox.
static void runWorkers(unsigned jobs, llvm::function_ref<void()> body) {
  std::vector<pid_t> workers;
  for (unsigned job = 0; job < jobs; ++job) {
    pid_t worker = fork();
    if (worker == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      body();
      _exit(0);
    }
    if (worker > 0)
      workers.push_back(worker);
  }
  for (pid_t worker : workers)
    llvm::sys::RetryAfterSignal(-1, waitpid, worker, nullptr, 0);
}

std::vector<ReplayResult> replayAll(llvm::ArrayRef<std::string> folders,
                                    const CompilerOptions &compiler,
                                    unsigned jobs,
                                    const ReplayOptions &options) {
  std::vector<ReplayResult> results;
  for (const std::string &folder : folders)
    results.push_back(
        {folder, Replayed::Unjudged, "its worker gave no result"});
  size_t bytes = sizeof(std::atomic<size_t>) + folders.size() * sizeof(Slot);
  void *shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return results;
  auto *next = new (shared) std::atomic<size_t>(0);
  auto *slots = reinterpret_cast<Slot *>(next + 1);
  // A worker that dies takes only its own entry with it.
  for (size_t taken = 0; taken < folders.size(); taken = *next) {
    runWorkers(std::min<size_t>(jobs, folders.size() - taken),
               [&] { work(folders, compiler, options, *next, slots); });
    if (*next == taken)
      break;
  }
  for (auto [index, result] : llvm::enumerate(results))
    if (const Slot &slot = slots[index]; slot.done)
      result = {folders[index], slot.result, slot.detail, slot.seconds};
  munmap(shared, bytes);
  return results;
}

} // namespace tosafuzz
