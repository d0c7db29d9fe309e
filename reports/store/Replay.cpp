#include "reports/store/Replay.h"

#include "support/Enums.h"
#include "tosa/spec/Legality.h"
#include "triage/Triage.h"

namespace tosafuzz {

llvm::ArrayRef<Replayed> allReplayed() {
  static constexpr auto kAll = enumerators<Replayed, 8>();
  return kAll;
}

llvm::StringRef nameOf(Replayed result) {
  static constexpr llvm::StringLiteral kNames[] = {
      "still fails",        "now passes",           "still passes",
      "regressed",          "fails differently",    "cannot be judged",
      "outside the target", "not for this compiler"};
  return kNames[static_cast<size_t>(result)];
}

/// Whether an older recipe, whose blame cannot be trusted, would have recorded
/// the failure as this entry.
static bool wasRecordedAs(const Regression &entry, const Failure &failure) {
  if (failure.kind == entry.kind)
    return failure.step == entry.step && failure.symptom == entry.symptom;
  // It blamed inference for what the verifier wrongly refused afterwards.
  return entry.hasKindOf(failure) || (entry.kind == Kind::ShapeInference &&
                                      failure.kind == Kind::RejectsValid);
}

Recheck recheck(Compiler &compiler, const Regression &entry) {
  Recheck result = recheck(compiler, findingOf(entry), namesOf(entry));
  const std::optional<Failure> &failure = result.outcome.failure;
  if (failure && entry.signatureVersion != kSignatureVersion &&
      wasRecordedAs(entry, *failure))
    result.presence = Presence::There;
  return result;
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
  std::optional<BugState> recorded = entry.statuses.of(compiler.id());
  if (!recorded && !baseline)
    return {entry.folder, Replayed::NotForCompiler,
            "it is " + toString(entry.statuses.all.front())};
  auto [presence, outcome] = recheck(compiler, entry);
  if (recorded == BugState::CannotTell &&
      (presence == Presence::CannotTell ||
       presence == Presence::FailsOtherwise))
    return {entry.folder, Replayed::NotForCompiler,
            "as recorded, this compiler cannot tell"};
  if (presence == Presence::CannotTell)
    return {entry.folder, Replayed::Unjudged, outcome.reason};
  bool open = recorded != BugState::Fixed;
  if (baseline) {
    Recheck old = recheck(*baseline, entry);
    if (old.presence == Presence::CannotTell)
      return {entry.folder, Replayed::Unjudged,
              "with the baseline: " + old.outcome.reason};
    open = old.presence == Presence::There;
    // Both may have moved on to one and the same other bug.
    if (presence == Presence::FailsOtherwise &&
        hasBug(*baseline, explain(compiler, entry.reduced, *outcome.failure)))
      return {entry.folder, Replayed::StillFails, entry.summary};
  }
  if (presence == Presence::Gone)
    return {entry.folder, open ? Replayed::NowPasses : Replayed::StillPasses,
            entry.summary};
  if (presence == Presence::There)
    return {entry.folder, open ? Replayed::StillFails : Replayed::Regressed,
            entry.summary};
  const Failure &failure = *outcome.failure;
  return {
      entry.folder, Replayed::FailsDifferently,
      nameOf(failure.kind).str() +
          (failure.step == Stage::None ? "" : " in " + nameOf(failure.step)) +
          ": " + failure.message + " (recorded: " + entry.summary + ")"};
}

} // namespace tosafuzz
