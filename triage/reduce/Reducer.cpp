#include "triage/reduce/Reducer.h"

#include "generators/Generator.h"
#include "generators/pipelines/Pipelines.h"
#include "oracles/Oracles.h"
#include "oracles/ValueOracles.h"
#include "oracles/Verifier.h"
#include "support/Wire.h"
#include "tosa/spec/Legality.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

/// Bounds on the work, in counts so that a reduction repeats. Each hang
/// costs a timeout.
constexpr int kMaxAttempts = 2500;
constexpr int kMaxHangs = 40;

/// Whether two failures look alike before either is blamed. `swapping` says
/// that one operator may have taken another's place.
bool looksAlike(const Failure &first, const Failure &second, bool swapping) {
  if (first.kind != second.kind ||
      patternFamily(first.pattern) != patternFamily(second.pattern))
    return false;
  if (first.kind == Kind::LoweringMissing)
    return swapping || first.op == second.op;
  // A single fault stays single; several may shrink to any one of them.
  if (second.symptom == Symptom::AcceptedWithSeveralFaults &&
      first.symptom != second.symptom)
    return first.op == second.op;
  // A wrong value or a mishandled type shows in many ways, depending on what
  // uses it.
  return first.kind == Kind::Miscompile ||
         (first.kind == Kind::InvalidIR && first.beyondSpec &&
          second.beyondSpec) ||
         (first.rule == second.rule && first.symptom == second.symptom);
}

class Reducer {
public:
  Reducer(Compiler &compiler, FailingCase failing)
      : compiler(compiler), wasCustom(failing.testCase.userPasses),
        current(cutPipeline(compiler, std::move(failing))) {}

  Reduction run() {
    if (current.failure.step == Stage::Verify ||
        !current.failure.passes.empty())
      moveTo(current.testCase.oracle == Oracle::Shapes &&
                     current.failure.kind != Kind::RejectsValid
                 ? Oracle::Shapes
                 : Oracle::Verifier);
    if (current.testCase.oracle == Oracle::Verifier)
      addPlaceholderInputs(current.testCase);
    // Cutting brings in nothing but arguments, so it cannot wake another bug,
    // and it is cheap enough for a whole model. Every later edit might, so from
    // then on the blame must stay the same.
    std::vector<size_t> origin = cutOperators();
    current = cutPipeline(compiler, std::move(current));
    blame = blameStep(compiler, current, /*withIR=*/false);
    simplify();
    if (preferInvalidPart())
      simplify();
    if (standardizeOracle())
      simplify();
    if (current.testCase.oracle == Oracle::Verifier)
      current.testCase.inputs.clear();
    return {std::move(current), std::move(origin)};
  }

private:
  bool hasBudget() const {
    return attempts < kMaxAttempts && hangs < kMaxHangs;
  }

  /// Adopts the candidate if it fails in the same way.
  bool offer(Case candidate) {
    if (!hasBudget() || llvm::errorToBool(checkStructure(candidate.program)))
      return false;
    tidy(candidate);
    if (candidate == current.testCase ||
        !seen.insert(llvm::xxh3_64bits(toWire(candidate)) >> 1).second)
      return false;
    ++attempts;
    std::optional<FailingCase> failing = tryCase(compiler, std::move(candidate));
    if (!failing)
      return false;
    hangs += failing->failure.kind == Kind::Hang ? 1 : 0;
    // Types beyond the specification make a weaker report, often of another
    // bug.
    if (swapping && failing->failure.beyondSpec && !current.failure.beyondSpec)
      return false;
    if (!looksAlike(failing->failure, current.failure, swapping) ||
        (blame && !keepsBlame(*failing)))
      return false;
    current = std::move(*failing);
    return true;
  }

  /// Whether a candidate's other blame is the better one. Among several
  /// operators a conversion's pattern is only a guess, and no pattern at all is
  /// less. So is a pattern that merely came before a fold whose IR cannot be
  /// printed.
  bool corrects(const FailingCase &failing, const Blame &now) const {
    bool wasGuess = blame->pattern.empty() ||
                    (lowersTosa(now.step.pass) && now.pattern != kFold &&
                     blame->pattern != kFold) ||
                    (now.pattern == kFold && blame->pattern != kFold &&
                     failing.failure.kind == Kind::InvalidIR &&
                     failing.failure.symptom == current.failure.symptom);
    const Case &smaller = failing.testCase;
    bool isNearer = operatorCount(smaller.program) <
                        operatorCount(current.testCase.program) ||
                    smaller.passes.size() < current.testCase.passes.size();
    return wasGuess && isNearer && now.step == blame->step;
  }

  bool keepsBlame(FailingCase &failing) {
    failing = cutPipeline(compiler, std::move(failing));
    if (!looksAlike(failing.failure, current.failure, swapping))
      return false;
    Blame now = blameStep(compiler, failing, /*withIR=*/false);
    bool sameStep =
        patternFamily(now.pattern) == patternFamily(blame->pattern) &&
        (!now.pattern.empty() || now.step == blame->step ||
         failing.failure.kind == Kind::LoweringMissing);
    // Another operator is the same cause only if it took the blamed one's
    // place, and goes wrong in the same words.
    bool sameOperator =
        now.op == blame->op || now.pattern.empty() ||
        (swapping && (failing.failure.kind != Kind::InvalidIR ||
                      failing.failure.symptom == current.failure.symptom));
    if (!(sameStep && sameOperator) && !corrects(failing, now))
      return false;
    blame = std::move(now);
    return true;
  }

  std::vector<size_t> cutOperators() {
    return searchSubgraphs(Case(current.testCase), /*thorough=*/true,
                           [&](Case part) { return offer(std::move(part)); });
  }

  /// Invalid IR from one operator makes the pass crash, or go wrong, on
  /// whichever others are around. So if a part of what is left gives invalid IR
  /// by itself, it is the better report, and the rest is likely to go with it.
  /// Wrong values of a part explain nothing, and a crash only another.
  bool preferInvalidPart() {
    Kind kind = current.failure.kind;
    if (!comparesValues(current.testCase.oracle) || kind > Kind::InvalidIR ||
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
    blame = blameStep(compiler, current, /*withIR=*/false);
    return true;
  }

  /// An external compiler answers many candidates for the price of one. Returns
  /// how many of the edits it was told about.
  size_t lookAhead(const Edits &edits, size_t first) {
    // The first edit that is adopted outdates the answers to the others.
    constexpr size_t kMaxAhead = 128;
    size_t count = std::min(
        {compiler.capabilities().batchSize, kMaxAhead, edits.size() - first});
    if (count < 2 || current.failure.kind == Kind::Hang ||
        current.failure.kind == Kind::Crash)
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
    swapping = list == typeEdits || list == staticEdits;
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
    swapping = false;
    return changed;
  }

  /// Starts from the IR just before the guilty step, so that the passes and
  /// rewrites that only led there drop out.
  bool skipAhead() {
    const Case &testCase = current.testCase;
    if (!comparesValues(testCase.oracle) || testCase.passes.empty() ||
        (testCase.passes.size() == 1 && operatorCount(testCase.program) == 1 &&
         blame->op == nameOf(testCase.program.body.nodes.back().op)))
      return false;
    Job job;
    job.text = blameStep(compiler, current, /*withIR=*/true).before;
    job.finish = Finish::Import;
    std::optional<Program> program =
        job.text.empty() ? std::nullopt : compiler.run(job).program;
    if (!program || program->body.arguments.size() != testCase.inputs.size())
      return false;
    Case candidate = testCase;
    candidate.program = std::move(*program);
    candidate.passes = {testCase.passes.back()};
    return offer(std::move(candidate));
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
    bool isGap = current.failure.kind == Kind::LoweringMissing;
    if (isGap)
      useStandardLowering();
    for (bool changed = true; changed && hasBudget();) {
      changed = !isGap && applyAll(pipelineEdits);
      if (!isGap && skipAhead()) {
        cutOperators();
        changed = true;
      }
      for (auto *list : {structureEdits, staticEdits, revealEdits, formEdits,
                         sizeEdits, attributeEdits, typeEdits})
        changed |= applyAll(list);
      // Plainer values can tie a failure to one type or size, so they go last.
      changed = changed || applyAll(valueEdits);
    }
  }

  /// Moves the case to the oracle and pass where its cause is at home, so that
  /// it is one finding whichever pipeline met it.
  bool standardizeOracle() {
    Case candidate = current.testCase;
    if (!comparesValues(candidate.oracle) || wasCustom)
      return false;
    candidate.anyLevel = false;
    // Many passes share the folds, the canonical patterns and their driver.
    if (blame->step.pass != stock::kCanonicalize && !candidate.passes.empty() &&
        current.failure.kind != Kind::LoweringMissing) {
      Case plain = candidate;
      plain.oracle = Oracle::Rewrite;
      plain.passes.back() = stock::kCanonicalize;
      Step step = std::exchange(blame->step, Step::ofPass(stock::kCanonicalize));
      if (llvm::none_of(plain.passes, lowersTosa) &&
          offer(std::move(plain)))
        return true;
      blame->step = step;
    }
    if (blame->step.pass != stock::kInferShapes || !moveTo(Oracle::Shapes))
      return false;
    blame = blameStep(compiler, current, /*withIR=*/false);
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
    std::optional<FailingCase> failing = tryCase(compiler, std::move(candidate));
    if (failing)
      current = std::move(*failing);
    return failing.has_value();
  }

  Compiler &compiler;
  /// The passes are a user's, so no other pass may take their place.
  bool wasCustom;
  FailingCase current;
  std::optional<Blame> blame;
  bool swapping = false;
  llvm::DenseSet<uint64_t> seen;
  int attempts = 0;
  int hangs = 0;
};

} // namespace

Reduction reduce(Compiler &compiler, FailingCase failing) {
  return Reducer(compiler, std::move(failing)).run();
}

} // namespace tosafuzz
