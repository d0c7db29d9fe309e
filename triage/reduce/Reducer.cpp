#include "triage/reduce/Reducer.h"

#include "generators/Generator.h"
#include "generators/pipelines/Pipelines.h"
#include "oracles/Oracles.h"
#include "oracles/ValueOracles.h"
#include "oracles/Verifier.h"
#include "support/Wire.h"
#include "tosa/spec/Legality.h"
#include "triage/reduce/BlackBox.h"
#include "triage/reduce/Edits.h"

#include "oracles/Retyping.h"
#include "triage/Cause.h"
#include "triage/StepSearch.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

/// Bounds on the work, in counts so that a reduction repeats. Each hang
/// costs a timeout.
constexpr int kMaxAttempts = 2500;
constexpr int kMaxHangs = 40;
/// Each costs a back end a whole compilation. That is not worth much once a
/// message has named the cause, and is slow near a hang.
constexpr int kFewAttempts = 150;
/// Below TOSA, most of them are only slow analyses.
constexpr int kMaxHangsBelowTosa = 10;

/// The `verifier` oracle runs passes only on an illegal program. If an edit has
/// removed the fault, the failure may not need it, and another oracle can tell.
void keepPassesIfMended(Case &candidate) {
  if (candidate.oracle != Oracle::Verifier || candidate.passes.empty() ||
      !candidate.text.empty() ||
      !checkProgram(candidate.program, candidate.target).isLegal())
    return;
  candidate.anyLevel = llvm::any_of(candidate.passes, lowersTosa);
  candidate.oracle = candidate.anyLevel ? Oracle::Lowering : Oracle::Rewrite;
  addPlaceholderInputs(candidate);
}

class Reducer {
public:
  Reducer(Compiler &compiler, FailingCase failing, Compiler *linked)
      : compiler(compiler), linked(linked),
        keepsPasses(failing.testCase.userPasses),
        current(cutPipeline(compiler, std::move(failing))) {}

  Reduction run() {
    // Without validation, that oracle could judge no conforming candidate.
    if ((current.failure.step == Stage::Verify &&
         compiler.passes().has(stock::kValidate)) ||
        !current.failure.passes.empty())
      moveTo(current.testCase.oracle == Oracle::Shapes &&
                     current.failure.kind != Kind::RejectsValid
                 ? Oracle::Shapes
                 : Oracle::Verifier);
    if (!compiler.capabilities().showsSteps)
      current.testCase.passes.clear();
    if (current.testCase.oracle == Oracle::Verifier)
      addPlaceholderInputs(current.testCase);
    if (!current.testCase.text.empty()) {
      applyAll(pipelineEdits);
      return {std::move(current), {}};
    }
    // Cutting operators out only adds arguments, which cannot trigger another
    // bug. Every later edit could, so those must leave the blame as it is.
    std::vector<size_t> origin = cutOperators();
    // Each later step runs the passes many times over, so there should be few.
    if (endsBelowTosa(current.testCase.passes))
      dropPassesBeforeLast();
    current = cutPipeline(compiler, std::move(current));
    blame = blameStep(compiler, current, Effort::Quick);
    simplify();
    if (preferInvalidPart())
      simplify();
    if (standardizeOracle())
      simplify();
    if (std::optional<FailingCase> refused =
            wronglyRefusedOutput(compiler, current)) {
      current = std::move(*refused);
      blame = blameStep(compiler, current, Effort::Quick);
      cutOperators();
      simplify();
    }
    if (current.testCase.oracle == Oracle::Verifier)
      current.testCase.inputs.clear();
    return {std::move(current), std::move(origin)};
  }

private:
  bool hasBudget() const {
    bool getsFew =
        !compiler.capabilities().showsSteps &&
        (current.failure.kind == Kind::Hang ||
         isPlacedByMessage(causeOf(current.testCase.program, current.failure)));
    return attempts < (getsFew ? kFewAttempts : kMaxAttempts) &&
           hangs < (endsBelowTosa(current.testCase.passes) ? kMaxHangsBelowTosa
                                                           : kMaxHangs);
  }

  bool isBelowTosaWith(llvm::ArrayRef<Symptom::Sort> symptoms) const {
    return endsBelowTosa(current.testCase.passes) &&
           llvm::is_contained(symptoms, current.failure.symptom.sort);
  }

  /// While one operator is being swapped for another, that one may be blamed.
  bool keepsCause(Cause candidate, const Cause &ours) const {
    if (swapping)
      candidate.op.reset();
    // A report never becomes vaguer: one fault of a program stays one.
    bool isVaguer = ours.detail && !candidate.detail && !ours.isMishandling();
    return !isVaguer && isSameBug(candidate, ours);
  }

  /// By what can be seen before any experiment.
  bool looksAlike(const FailingCase &failing) const {
    if (failing.failure.kind != current.failure.kind && !mayChangeKind)
      return false;
    // A black box may get the new program wrong for a reason of its own. So it
    // has to give the very same wrong value without the operator.
    if (blame && !compiler.capabilities().showsSteps &&
        lastOperator(failing.testCase.program) !=
            lastOperator(current.testCase.program) &&
        !keepsWrongValue(failing.failure, current.failure))
      return false;
    // Several faults may shrink to any one, but are not traded for others.
    if (failing.failure.symptom == Symptom::AcceptedWithSeveralFaults &&
        failing.failure.rule != current.failure.rule)
      return false;
    if (keepsSymptom && failing.failure.symptom != current.failure.symptom)
      return false;
    return keepsCause(causeOf(failing.testCase.program, failing.failure),
                      causeOf(current.testCase.program, current.failure));
  }

  /// Adopts the candidate if it fails in the same way.
  bool offer(Case candidate) {
    if (!hasBudget() || llvm::errorToBool(checkStructure(candidate.program)))
      return false;
    tidy(candidate);
    if (current.failure.pass >= 0 && current.failure.passes.empty())
      keepPassesIfMended(candidate);
    if (candidate == current.testCase ||
        !seen.insert(llvm::xxh3_64bits(toWire(candidate)) >> 1).second)
      return false;
    ++attempts;
    std::optional<FailingCase> failing =
        tryCase(compiler, std::move(candidate));
    if (!failing)
      return false;
    hangs += failing->failure.kind == Kind::Hang ? 1 : 0;
    // Types beyond the specification make a weaker report, often of another
    // bug.
    if (swapping && failing->failure.beyondSpec && !current.failure.beyondSpec)
      return false;
    if (!looksAlike(*failing) || (blame && !keepsBlame(*failing)))
      return false;
    current = std::move(*failing);
    return true;
  }

  /// Whether a smaller candidate's blame should replace ours, because ours
  /// rests on no experiment. That is so if it names no pattern; if it names one
  /// of a conversion, which cannot be stopped halfway; or if it names the
  /// pattern before a fold whose IR could not be printed.
  bool corrects(const FailingCase &failing, const Blame &now) const {
    bool wasUnproven =
        blame->pattern.empty() ||
        ((lowersTosa(now.step.pass) || isRetypingPass(now.step.pass)) &&
         now.pattern != kFold && blame->pattern != kFold) ||
        (now.pattern == kFold && blame->pattern != kFold &&
         failing.failure.kind == Kind::InvalidIR &&
         failing.failure.symptom == current.failure.symptom);
    const Case &smaller = failing.testCase;
    bool isNearer = operatorCount(smaller.program) <
                        operatorCount(current.testCase.program) ||
                    smaller.passes.size() < current.testCase.passes.size();
    return wasUnproven && isNearer &&
           (now.step == blame->step || blame->step == Stage::Codegen);
  }

  bool keepsBlame(FailingCase &failing) {
    failing = cutPipeline(compiler, std::move(failing));
    if (!looksAlike(failing))
      return false;
    Blame now = blameStep(compiler, failing, Effort::Quick);
    Cause theirs = causeOf(failing.testCase.program, failing.failure, now);
    Cause ours = causeOf(current.testCase.program, current.failure, *blame);
    // Another operator is the same cause only if it goes wrong in the same
    // words.
    bool isOtherFault = theirs.op != ours.op &&
                        theirs.kind == Kind::InvalidIR &&
                        theirs.detail != ours.detail && theirs.code;
    bool same = theirs.code.has_value() == ours.code.has_value() &&
                !isOtherFault && keepsCause(theirs, ours);
    if (!same && !corrects(failing, now))
      return false;
    blame = std::move(now);
    return true;
  }

  std::vector<size_t> cutOperators() {
    return searchSubgraphs(Case(current.testCase), /*thorough=*/true,
                           [&](Case part) { return offer(std::move(part)); });
  }

  void dropPassesBeforeLast() {
    for (size_t index = current.testCase.passes.size() - 1; index-- > 0;) {
      Case candidate = current.testCase;
      if (lowersTosa(candidate.passes[index]))
        continue;
      candidate.passes.erase(candidate.passes.begin() + index);
      offer(std::move(candidate));
    }
  }

  /// Once a pass has built invalid IR for one operator, it may crash or go
  /// wrong on any other. So if some of the operators give invalid IR by
  /// themselves, they are the better report. So are those that alone give the
  /// same crash.
  bool preferInvalidPart() {
    Kind kind = current.failure.kind;
    if (!comparesValues(current.testCase.oracle) ||
        endsBelowTosa(current.testCase.passes) ||
        !(isFatal(kind) || kind == Kind::Miscompile ||
          kind == Kind::InvalidIR) ||
        !compiler.capabilities().showsSteps ||
        current.failure.step == Stage::Verify)
      return false;
    auto explains = [&](const Failure &failure) {
      return failure.kind == Kind::InvalidIR ||
             (failure.kind == Kind::Crash && kind == Kind::Crash &&
              failure.step == current.failure.step);
    };
    std::optional<FailingCase> smallest;
    searchSubgraphs(current.testCase, /*thorough=*/true, [&](Case part) {
      std::optional<FailingCase> failing = tryCase(compiler, std::move(part));
      if (!failing || !explains(failing->failure))
        return false;
      smallest = std::move(failing);
      return true;
    });
    if (!smallest)
      return false;
    current = cutPipeline(compiler, std::move(*smallest));
    blame = blameStep(compiler, current, Effort::Quick);
    return true;
  }

  /// An external compiler answers many candidates for the price of one. Returns
  /// how many of the edits it was told about.
  size_t lookAhead(const Edits &edits, size_t first) {
    // The first edit that is adopted outdates the answers to the others.
    constexpr size_t kMaxAhead = 128;
    size_t count = std::min(
        {compiler.capabilities().batchSize, kMaxAhead, edits.size() - first});
    // A back end would bundle them, and they must fail on their own.
    if (count < 2 || isFatal(current.failure.kind) ||
        !compiler.capabilities().showsSteps)
      return count;
    std::vector<Job> jobs;
    for (size_t index = first; index < first + count; ++index) {
      Case candidate = current.testCase;
      if (!edits[index](candidate) ||
          llvm::errorToBool(checkStructure(candidate.program)))
        continue;
      tidy(candidate);
      if (!comparesValues(candidate.oracle) ||
          checkProgram(candidate.program, candidate.target).isLegal())
        jobs.push_back(firstJob(candidate));
    }
    compiler.prefetch(jobs);
    return count;
  }

  bool applyAll(Edits (*list)(const Case &)) {
    bool changed = false;
    swapping =
        list == typeEdits || list == staticEdits || list == operatorEdits;
    // A lost NaN and a lost infinity are two mistakes.
    keepsSymptom = list == infinityEdits ||
                   (list == valueEdits && isBelowTosaWith({Symptom::Values}));
    Edits edits = list(current.testCase);
    for (size_t next = 0, told = 0; next < edits.size() && hasBudget();) {
      if (next >= told)
        told = next + lookAhead(edits, next);
      Case candidate = current.testCase;
      if (edits[next](candidate) && offer(std::move(candidate))) {
        edits = list(current.testCase);
        told = next;
        changed = true;
      } else {
        ++next;
      }
    }
    swapping = keepsSymptom = false;
    return changed;
  }

  /// Offers the program that the job leaves, with the passes that remain.
  bool offerOutputOf(Job job, Passes remaining) {
    job.finish = Finish::Import;
    std::optional<Program> program = compiler.run(job).program;
    Case candidate = current.testCase;
    if (!program || program->body.arguments.size() != candidate.inputs.size())
      return false;
    candidate.program = std::move(*program);
    candidate.passes = std::move(remaining);
    return offer(std::move(candidate));
  }

  /// Starts from the IR just before the guilty step, so that the passes and
  /// rewrites that only led there drop out.
  bool skipAhead() {
    const Case &testCase = current.testCase;
    if (!comparesValues(testCase.oracle) || testCase.passes.empty() ||
        endsBelowTosa(testCase.passes) ||
        (testCase.passes.size() == 1 && operatorCount(testCase.program) == 1 &&
         blame->op == nameOf(testCase.program.body.nodes.back().op)))
      return false;
    Job job;
    job.text = blameStep(compiler, current, Effort::Full).before;
    return !job.text.empty() &&
           offerOutputOf(std::move(job), {testCase.passes.back()});
  }

  /// Starts from the output of the first pass. In a later version of the
  /// dialect that pass may only turn a new operator into an old one.
  bool skipFirstPass() {
    const Passes &passes = current.testCase.passes;
    return compiler.capabilities().isExternal && passes.size() > 1 &&
           keepsTosa(passes.front()) &&
           offerOutputOf({.program = current.testCase.program,
                          .passes = {passes.front()}},
                         Passes(passes.begin() + 1, passes.end()));
  }

  /// A black box may fold as the linked MLIR does, and fail on what is left.
  bool offerFolded() {
    if (!linked)
      return false;
    return llvm::any_of(foldedForms(*linked, current.testCase),
                        [&](const Case &folded) {
                          return operatorCount(folded.program) <
                                     operatorCount(current.testCase.program) &&
                                 offer(folded);
                        });
  }

  /// Below TOSA most wrong values are misplaced ones, which a NaN, an infinity
  /// or a zero only happens to show. They must not name the bug, so value edits
  /// do not lead back to them either.
  bool offerOrdinaryValues() {
    return isBelowTosaWith({Symptom::LostNaN, Symptom::LostInfinity,
                            Symptom::SignOfZero}) &&
           offer(withOrdinaryValues(current.testCase));
  }

  /// A gap in the lowering is one only while the pipeline is complete.
  void useStandardLowering() {
    Case candidate = current.testCase;
    candidate.oracle = Oracle::Lowering;
    candidate.optLevel = 0;
    candidate.passes =
        standardPipelines(Oracle::Lowering, candidate.program).front();
    offer(std::move(candidate));
  }

  void simplify() {
    bool isBackEnd = !compiler.capabilities().showsSteps;
    bool isGap = current.failure.kind == Kind::LoweringMissing;
    if (isGap)
      useStandardLowering();
    for (bool changed = true; changed && hasBudget();) {
      changed = !isGap && applyAll(pipelineEdits);
      if (!isGap && (skipAhead() || skipFirstPass())) {
        cutOperators();
        changed = true;
      }
      if (isBackEnd)
        changed |= offerFolded();
      else if (blame->step == Stage::Codegen ||
               (endsBelowTosa(current.testCase.passes) &&
                blame->pattern.empty()))
        changed |= applyAll(operatorEdits);
      for (auto *list : {structureEdits, staticEdits, revealEdits, formEdits,
                         sizeEdits, attributeEdits, typeEdits})
        changed |= applyAll(list);
      // These are many and seldom hold, and a back end compiles each of them.
      changed = changed || (isBackEnd && applyAll(operatorEdits));
      // Plainer values can tie a failure to one type or size, so they go last.
      changed = changed || offerOrdinaryValues() || applyAll(valueEdits) ||
                applyAll(infinityEdits);
    }
  }

  /// Moves the case to the plainest oracle and pass that show its cause, so
  /// that it is one finding whichever pipeline met it.
  bool standardizeOracle() {
    Case candidate = current.testCase;
    if (!comparesValues(candidate.oracle) || keepsPasses)
      return false;
    candidate.anyLevel = false;
    // Many passes share the folds, the canonical patterns and their driver.
    if (blame->step.pass != stock::kCanonicalize && !candidate.passes.empty() &&
        current.failure.kind != Kind::LoweringMissing) {
      Case plain = candidate;
      // What a fold breaks may have ended otherwise in the pass that ran it.
      llvm::SaveAndRestore effect(mayChangeKind, blame->effect.has_value());
      plain.oracle = Oracle::Rewrite;
      plain.passes.back() = stock::kCanonicalize;
      Step step =
          std::exchange(blame->step, Step::ofPass(stock::kCanonicalize));
      if (llvm::none_of(plain.passes, lowersTosa) && offer(std::move(plain)))
        return true;
      blame->step = step;
    }
    if (blame->step.pass != stock::kInferShapes || !moveTo(Oracle::Shapes))
      return false;
    blame = blameStep(compiler, current, Effort::Quick);
    return true;
  }

  /// Hands the program to an oracle that chooses its own passes, if that one
  /// finds fault with it too.
  bool moveTo(Oracle oracle) {
    const Case &testCase = current.testCase;
    if (oracle == testCase.oracle)
      return false;
    Case candidate{testCase.program, testCase.inputs, oracle};
    candidate.target = testCase.target;
    std::optional<FailingCase> failing =
        tryCase(compiler, std::move(candidate));
    if (failing)
      current = std::move(*failing);
    return failing.has_value();
  }

  Compiler &compiler;
  Compiler *linked;
  /// The passes are a user's, so no other pass may take their place.
  bool keepsPasses;
  FailingCase current;
  std::optional<Blame> blame;
  bool swapping = false;
  bool keepsSymptom = false;
  bool mayChangeKind = false;
  llvm::DenseSet<uint64_t> seen;
  int attempts = 0;
  int hangs = 0;
};

} // namespace

Reduction reduce(Compiler &compiler, FailingCase failing, Compiler *linked) {
  return Reducer(compiler, std::move(failing), linked).run();
}

} // namespace tosafuzz
