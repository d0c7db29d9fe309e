#include "triage/Recheck.h"

#include "oracles/Oracles.h"
#include "triage/Cause.h"
#include "triage/Triage.h"

#include "compiler/diagnostics/Frames.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

static constexpr int kFlakyTries = 8;

bool isJudged(const Outcome &outcome, Oracle oracle) {
  // Only the `verifier` oracle gives an illegal program to the compiler.
  if (outcome.verdict == Verdict::Invalid)
    return oracle == Oracle::Verifier;
  return outcome.verdict != Verdict::Unpredictable &&
         outcome.verdict != Verdict::Unsupported;
}

/// Whether the case fails just as it did, so that no experiment is needed. Two
/// causes may both give wrong values, but hardly the same ones.
static bool isRepeat(const Failure &recorded, const Failure &now) {
  return recorded.kind == now.kind && recorded.step == now.step &&
         recorded.message == now.message &&
         (recorded.stack.empty() || now.stack.empty() ||
          innermostOwnFunction(recorded.stack) ==
              innermostOwnFunction(now.stack));
}

static bool failsAsRecorded(Compiler &compiler, const Finding &recorded,
                            const Failure &failure,
                            llvm::ArrayRef<std::string> aliases) {
  // What undefined behaviour does is not the same from one run to the next.
  if (recorded.flaky || isRepeat(recorded.failure, failure))
    return true;
  Finding now = explain(compiler, recorded.reduced, failure);
  return now.signature == recorded.signature ||
         llvm::is_contained(aliases, now.signature) ||
         isSameBug(causeOf(recorded), causeOf(now));
}

Recheck recheck(Compiler &compiler, const Finding &recorded,
                llvm::ArrayRef<std::string> aliases) {
  Outcome outcome;
  for (int tries = recorded.flaky ? kFlakyTries : 1;
       tries > 0 && !outcome.failure; --tries) {
    compiler.restart();
    outcome = judgeCase(compiler, recorded.reduced);
  }
  Presence presence = isJudged(outcome, recorded.reduced.oracle)
                          ? Presence::Gone
                          : Presence::CannotTell;
  if (outcome.failure)
    presence = failsAsRecorded(compiler, recorded, *outcome.failure, aliases)
                   ? Presence::There
                   : Presence::FailsOtherwise;
  return {presence, std::move(outcome)};
}

} // namespace tosafuzz
