#include "triage/Cause.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Refusals.h"
#include "compiler/diagnostics/Wording.h"
#include "passes/Catalog.h"
#include "tosa/spec/Legality.h"

namespace tosafuzz {
namespace {

/// What the instances of one piece of code share.
std::string withoutTemplateArguments(llvm::StringRef pattern) {
  return pattern.split('<').first.str();
}

bool isBreakage(Kind kind, const Symptom &symptom) {
  return isFatal(kind) || kind == Kind::InvalidIR ||
         (kind == Kind::Miscompile &&
          (symptom == Symptom::Shape || symptom == Symptom::Undefined));
}

std::optional<std::string> detailOf(const Failure &failure) {
  switch (failure.kind) {
  case Kind::Crash: {
    // Of a black box, silence is evidence too. Elsewhere it only means that the
    // build has no assertions.
    std::string gist = gistOf(failure.message);
    if (gist.empty() && failure.step != Stage::Run)
      return std::nullopt;
    return gist;
  }
  case Kind::Hang:
  case Kind::LoweringMissing:
  case Kind::Miscompile:
    // How a wrong value shows depends on the inputs, and on what uses it.
    return std::nullopt;
  case Kind::AcceptsInvalid:
    // With several faults, the gap may lie in the check of any one.
    if (failure.symptom == Symptom::AcceptedWithSeveralFaults ||
        failure.rule.empty())
      return std::nullopt;
    return failure.rule;
  default:
    return nameOf(failure.symptom);
  }
}

template <typename T>
bool agree(const std::optional<T> &first, const std::optional<T> &second) {
  return !first || !second || *first == *second;
}

} // namespace

Cause causeOf(const Program &program, const Failure &failure) {
  Cause cause{failure.kind, isBreakage(failure.kind, failure.symptom),
              unusualFormsOf(program)};
  // What a black box says as it dies is all that is known, and is never chance.
  if (failure.kind == Kind::Crash && failure.step == Stage::Run)
    cause.isBreakage = false;
  if (cause.isBreakage &&
      settingsOf(program, "").contains(mark::kRuntimeParameter))
    cause.unusual.insert(mark::kRuntimeParameter);
  // A pass that is given an illegal program is one more that meets what it was
  // not written for.
  if (failure.step.stage == Stage::Pass && cause.isBreakage &&
      failure.passes.empty() &&
      !checkProgram(program, defaultTargetOf(program, Level::None)).isLegal())
    cause.unusual = {mark::kIllegal};
  if (!failure.pattern.empty())
    cause.code = withoutTemplateArguments(failure.pattern);
  // In any other failure, the operator may only be the first to notice.
  if ((failure.kind == Kind::AcceptsInvalid ||
       failure.kind == Kind::LoweringMissing) &&
      !failure.op.empty())
    cause.op = failure.op;
  cause.detail = detailOf(failure);
  return cause;
}

Cause causeOf(const Program &program, const Failure &failure,
              const Blame &blame) {
  Failure effect = failure;
  if (blame.effect) {
    effect.kind = blame.effect->kind;
    effect.symptom = blame.effect->symptom;
  }
  Cause cause = causeOf(program, effect);
  // A gap in the lowering is noticed by whichever pass comes last.
  if (failure.kind != Kind::LoweringMissing)
    cause.step = blame.step;
  cause.code.reset();
  bool isShared =
      failure.kind == Kind::RejectsValid && isFromSharedCheck(failure.message);
  if (!blame.pattern.empty()) {
    cause.code = withoutTemplateArguments(blame.pattern);
  } else if (std::string helper = helperOnStack(failure.stack);
             !helper.empty()) {
    cause.code = helper;
    isShared = true;
  }
  // Without a pattern, a pass or a black box has no code that is one
  // operator's.
  bool isOwn = !blame.pattern.empty() || blame.step == Stage::Verify ||
               blame.step == Stage::Infer ||
               !(cause.isBreakage || cause.kind == Kind::Miscompile);
  if (isOwn && !blame.op.empty())
    cause.op = blame.op;
  else if (!blame.pattern.empty())
    if (std::string root = patternRootOnStack(failure.stack); !root.empty())
      cause.op = root;
  const PassInfo *pass = findPass(blame.step.pass);
  if (isShared ||
      (pass && !pass->trusts.empty() && pass->trusts == blame.pattern))
    cause.op = "";
  return cause;
}

bool isPlacedByMessage(const Cause &cause) {
  return cause.kind == Kind::Crash && cause.step == Step(Stage::Run) &&
         !cause.detail.value_or("").empty();
}

bool isBelowTosa(const Finding &finding) {
  const Passes &passes = finding.reduced.passes;
  return endsBelowTosa(passes) &&
         finding.blame.step == Step::ofPass(passes.back().name()) &&
         !parseOp(finding.blame.pattern.empty() ? "" : finding.blame.op);
}

bool isSameBug(const Cause &first, const Cause &second) {
  // Many passes run the same folds and patterns.
  bool samePlace = first.code && second.code ? first.code == second.code
                                             : agree(first.step, second.step);
  if (!samePlace || !agree(first.op, second.op))
    return false;
  if (first.kind == Kind::Crash && second.kind == Kind::Crash)
    return agree(first.detail, second.detail);
  if (first.isMishandling() && second.isMishandling())
    return first.kind == second.kind || first.unusual == second.unusual;
  return first.kind == second.kind && agree(first.detail, second.detail);
}

} // namespace tosafuzz
