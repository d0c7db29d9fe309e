#include "fuzzers/worker/FailureHandler.h"

#include "corpus/CaseReader.h"
#include "corpus/Traits.h"
#include "oracles/Oracles.h"
#include "support/process/Usage.h"

#include "llvm/Support/xxhash.h"

namespace tosafuzz {

/// What the scheduler counts a new key and a new signature as, in new entries.
static constexpr double kKeyReward = 0.1;
static constexpr double kSignatureReward = 20;

/// Triage favours wrong values, and what the linked MLIR does not share with a
/// user's compiler.
static constexpr unsigned kMiscompileWeight = 3;
static constexpr unsigned kExternalOnlyWeight = 8;

static WaitingFailure waitingFailureOf(Oracle oracle, const Failure &failure,
                                       const Bucket &bucket,
                                       const Node *culprit, bool onBaseline) {
  std::string group =
      (nameOf(failure.kind) + nameOf(oracle) +
       (culprit ? nameOf(culprit->op) : failure.op) + nameOf(failure.symptom) +
       failure.rule + bucket.guiltyPass)
          .str();
  return {.key = mixBits(bucket.key, onBaseline),
          .group = mixBits(llvm::xxh3_64bits(group) + bucket.isExternalOnly,
                           onBaseline),
          .onBaseline = onBaseline,
          .weight = (bucket.isExternalOnly ? kExternalOnlyWeight : 1) *
                    (failure.kind == Kind::Miscompile ? kMiscompileWeight : 1),
          .kind = failure.kind};
}

const Node *FailureHandler::add(const Prepared &prepared,
                                const Failure &failure, bool onBaseline) {
  const Case &testCase = prepared.candidate.testCase;
  // Finding the bucket takes further jobs, and the time may run out in them.
  if (!onBaseline)
    link.slot.unreported = failure.kind;
  Bucket bucket = compilers.bucket(testCase, failure, onBaseline);
  const Node *culprit = nullptr;
  if (!bucket.guiltyPass.empty())
    explorer.passRecords.noteCulprit(bucket.guiltyPass, bucket.setting);
  if (bucket.culprit) {
    culprit = findNode(testCase.program, *bucket.culprit);
    explorer.steering.noteCulprit(testCase.oracle, *bucket.culprit);
  }

  WaitingFailure waiting =
      waitingFailureOf(testCase.oracle, failure, bucket, culprit, onBaseline);
  using Sighting = TriageQueue::Sighting;
  Sighting sighting = queue.see(waiting.key, waiting.group);
  if (sighting == Sighting::New || prepared.candidate.origin != Origin::Replay)
    link.progress.hits.push_back(waiting.key);
  if (sighting == Sighting::New ||
      (sighting == Sighting::Sample && !bucket.isExact)) {
    waiting.bytes = prepared.bytes;
    waiting.urgent =
        compilers.baseline &&
        (onBaseline || !judgeCase(*compilers.baseline, testCase).failure);
    if (sighting == Sighting::New) {
      ++newKeys;
      link.channel.send(waiting);
      explorer.scheduler.reward(testCase.oracle, kKeyReward);
    }
    queue.add(std::move(waiting), sighting);
  }
  link.slot.unreported.reset();
  return culprit;
}

void FailureHandler::triage(const WaitingFailure &failure) {
  double start = wallSeconds();
  link.hold(failure.bytes, failure.key);
  std::optional<Case> testCase = expectedToOptional(parseCase(failure.bytes));
  Resolution done =
      testCase ? compilers.resolve(failure, *testCase)
               : Resolution{failure.key, failure.group, failure.onBaseline};
  for (const Finding &finding : done.findings)
    if (finding.failure.kind == Kind::Miscompile && !failure.onBaseline &&
        !queue.memory.signatures.contains(finding.signature))
      explorer.searchAround(finding.reduced);
  if (size_t found = queue.memory.learn(done.key, done.group, done.signatures))
    explorer.scheduler.reward(testCase->oracle, kSignatureReward * found);
  double seconds = link.charge(Purpose::Triage);
  queue.chargeTriage(seconds);
  // Through an outside compiler triage is most of what an oracle costs.
  if (testCase && compilers.compiler->capabilities().isExternal)
    explorer.scheduler.charge(testCase->oracle, seconds);
  link.hold("");
  // The hits go first, so that a finding is written with them.
  link.report();
  link.channel.send(done);
  triageSeconds += wallSeconds() - start;
  longestTriage = std::max(longestTriage, wallSeconds() - start);
  ++triaged;
}

bool FailureHandler::needs(double secondsLeft) const {
  // The first estimate counts as one triage, and the margin is for slow ones.
  constexpr double kFirstEstimate = 0.2;
  constexpr double kMargin = 1.3;
  constexpr double kSecondsForHang = 30;
  constexpr double kSecondsForFurtherHang = 10;
  double each = (triageSeconds + kFirstEstimate) / (triaged + 1);
  // Any one of them may be as slow as the slowest so far.
  double reserve = queue.newKeys() == 0 ? 0 : longestTriage;
  if (size_t hangs = queue.hangs())
    reserve = std::max(reserve, kSecondsForHang) +
              double(hangs - 1) * kSecondsForFurtherHang;
  return double(queue.newKeys()) * each * kMargin + reserve >= secondsLeft;
}

} // namespace tosafuzz
