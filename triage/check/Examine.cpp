#include "triage/check/Examine.h"

#include "generators/Generator.h"
#include "generators/pipelines/Pipelines.h"
#include "oracles/Oracles.h"
#include "oracles/ValueOracles.h"
#include "triage/Triage.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"

#include "generators/grow/HiddenTypes.h"
#include "generators/grow/Inputs.h"
#include "oracles/Survival.h"
#include "support/process/Usage.h"
#include "tosa/eval/Work.h"
#include "triage/BucketKey.h"
#include "triage/Cause.h"
#include "triage/check/Exhaustive.h"
#include "triage/check/Parts.h"
#include <map>
#include <set>

namespace tosafuzz {
namespace {

/// Below this share of tight elements, operators are also checked one by one.
constexpr double kSharpEnough = 0.9;
/// A program with more operators, or with much work, is a model, which takes
/// seconds to run. It is not printed and parsed after each pass, and a bug in
/// it is met only once.
constexpr size_t kMaxSmallOperators = 64;

/// The `optimizer` oracle has over a hundred pipelines, each run in the
/// interpreter.
constexpr double kMaxOptimizedWork = 5e4;

bool isModel(const Program &program) {
  return operatorCount(program) > kMaxSmallOperators ||
         workOf(program) > kMuchWork;
}

class Examiner {
public:
  Examiner(Compiler &compiler, const ExamineOptions &options)
      : compiler(compiler), options(options) {}

  Examination run(const Case &subject) {
    Legality legality = checkProgram(subject.program, subject.target);
    result.beyondSpec = legality.conformance == Conformance::BeyondSpec;
    result.whyBeyondSpec = legality.reason;
    if (wants(Oracle::Verifier) && subject.oracle == Oracle::Verifier &&
        asksForSurvival(subject, legality) && !options.passes)
      ask(subject);
    if (wants(Oracle::Verifier))
      ask(withOracle(subject, Oracle::Verifier));
    if (wants(Oracle::Verifier) && options.uncut)
      ask(withOracle({.program = *options.uncut, .target = subject.target},
                     Oracle::Verifier));
    askForSurvival({.program = options.uncut.value_or(subject.program),
                    .target = subject.target});
    askForSurvival({.text = options.wholeText});
    if (!legality.isLegal()) {
      settle(Verdict::Invalid, toString(legality.violations.front()),
             legality.violations.front().line);
    } else {
      for (Oracle oracle : options.oracles)
        if (oracle != Oracle::Verifier && !comparesValues(oracle))
          ask(withOracle(subject, oracle));
      if (llvm::any_of(options.oracles, comparesValues))
        options.inParts ? compareParts(subject)
                        : compareValues(subject, legality);
      result.inputsTried =
          result.whole.compared + result.byOperator.compared != 0;
      if (options.exhaustive && !options.inParts)
        tryEveryInput(compiler, subject, options, result);
    }
    for (Oracle oracle : options.oracles)
      if (!judged.contains(oracle) && skippedBy.contains(oracle))
        settle(Verdict::Unsupported, skippedBy[oracle]);
    if (disputed)
      settle(Verdict::Disputed, *disputed);
    if (!result.findings.empty())
      result.verdict = Verdict::Finding;
    return std::move(result);
  }

  /// Runs each pipeline on an illegal program or on text, for crashes only.
  void askForSurvival(Case testCase) {
    testCase.passes = {stock::kCanonicalize};
    testCase.oracle = Oracle::Verifier;
    if (!compiler.capabilities().showsSteps ||
        !asksForSurvival(testCase,
                         checkProgram(testCase.program, testCase.target)))
      return;
    std::vector<Passes> pipelines;
    if (options.passes)
      pipelines = {*options.passes};
    for (Oracle oracle : options.oracles)
      if (!options.passes && comparesValues(oracle) &&
          infoOf(oracle).runsAt != IRLevel::Llvm && oracle != Oracle::Optimizer)
        llvm::append_range(
            pipelines,
            standardPipelines(oracle, testCase.program, compiler.passes()));
    if (!options.passes && wants(Oracle::Shapes))
      pipelines.push_back({findPass(stock::kInferShapes)->text});
    for (Passes &passes : pipelines) {
      testCase.passes = std::move(passes);
      if (Outcome outcome = judgeCase(compiler, testCase); outcome.failure)
        record(testCase, outcome);
    }
  }

  std::vector<Finding> takeFindings() { return std::move(result.findings); }

private:
  bool wants(Oracle oracle) const {
    return llvm::is_contained(options.oracles, oracle);
  }

  static Case withOracle(const Case &subject, Oracle oracle) {
    Case testCase{subject.program, subject.inputs, oracle};
    testCase.target = subject.target;
    if (oracle == Oracle::Verifier)
      testCase.inputs.clear();
    return testCase;
  }

  /// The first verdict stands.
  void settle(Verdict verdict, std::string reason, uint32_t line = 0) {
    if (result.verdict != Verdict::Pass)
      return;
    result.verdict = verdict;
    result.reason = std::move(reason);
    result.line = line;
  }

  bool isOutOfTime() {
    return result.ranOutOfTime |= cpuSeconds() > options.cpuDeadline;
  }

  void report(llvm::StringRef what, double share) const {
    if (options.progress)
      options.progress(what, share);
  }

  /// Reduction is slow only for a large program, or with another's compiler.
  void announce(const Case &testCase, const Failure &failure) {
    bool isSlow =
        isModel(testCase.program) || compiler.capabilities().isExternal;
    if (options.onFailure && isSlow && announced.insert(failure.message).second)
      options.onFailure(failure);
    report("reducing", 0);
  }

  void record(const Case &testCase, const Outcome &outcome) {
    if (outcome.verdict == Verdict::Unsupported) {
      std::string note = nameOf(testCase.oracle).str() + ": " + outcome.reason;
      if (outcome.toolError)
        settle(Verdict::Unsupported, note);
      skippedBy.emplace(testCase.oracle, note);
      if (!llvm::is_contained(result.skipped, note))
        result.skipped.push_back(note);
      return;
    }
    judged.insert(testCase.oracle);
    if (outcome.verdict == Verdict::Disputed)
      disputed = outcome.reason;
    if (outcome.verdict == Verdict::Unpredictable)
      settle(outcome.verdict, outcome.reason);
    if (!outcome.failure)
      return;
    announce(testCase, *outcome.failure);
    std::vector<Finding> found = triage(compiler, testCase, *outcome.failure,
                                        {.linked = options.linked});
    if (found.empty())
      settle(Verdict::Unsupported,
             "a failure did not recur: " + outcome.failure->message);
    result.add(std::move(found));
  }

  void ask(const Case &testCase) {
    record(testCase, judgeCase(compiler, testCase));
  }

  std::vector<Case> casesFor(const Case &subject) const {
    std::vector<Case> cases;
    if (!options.passes && !subject.passes.empty() && wants(subject.oracle) &&
        compiler.capabilities().showsSteps)
      cases.push_back(subject);
    for (Oracle oracle :
         llvm::make_filter_range(options.oracles, comparesValues)) {
      Case testCase = withOracle(subject, oracle);
      testCase.userPasses = testCase.anyLevel = options.passes.has_value();
      testCase.reparse = !isModel(subject.program);
      std::vector<Passes> pipelines{options.passes.value_or(Passes())};
      if (!options.passes && compiler.capabilities().showsSteps)
        pipelines =
            standardPipelines(oracle, subject.program, compiler.passes());
      // The interpreter would take minutes over a model that the JIT runs in
      // seconds.
      if (oracle == Oracle::Lowering && wants(Oracle::Codegen) &&
          isModel(subject.program))
        testCase.oracle = Oracle::Codegen;
      if (oracle == Oracle::Optimizer && !options.passes &&
          workOf(subject.program) > kMaxOptimizedWork)
        continue;
      testCase.reparse &= oracle != Oracle::Optimizer;
      for (auto [index, passes] : llvm::enumerate(pipelines)) {
        testCase.passes = passes;
        testCase.optLevel = oracle == Oracle::Codegen && index % 2 == 1 ? 3 : 0;
        cases.push_back(testCase);
      }
      // A back end's options, one at a time.
      for (const auto &group : compiler.capabilities().optionGroups)
        for (const std::string &option : group)
          if (!isModel(subject.program))
            cases.emplace_back(testCase).options = {option};
    }
    return cases;
  }

  /// What a TOSA-to-TOSA pass makes is a program for the validator too.
  void validateOutput(const Case &testCase) {
    if (std::optional<Program> output =
            compiler.run(firstJobOfValues(testCase)).program)
      ask({std::move(*output),
           {},
           Oracle::Verifier,
           {},
           false,
           false,
           0,
           testCase.target});
  }

  /// Examines the operators of a model that a failure needs, and then the rest
  /// of it, so that each further pipeline does not meet the same bug. False if
  /// they cannot be told apart.
  bool splitAtFailure(const Case &subject, const Case &failing,
                      const Failure &first) {
    announce(failing, first);
    Cause cause = causeOf(failing.program, first);
    std::optional<Case> culprits;
    std::vector<size_t> positions =
        searchSubgraphs(failing, /*thorough=*/true, [&](Case part) {
          std::optional<Failure> failure = judgeCase(compiler, part).failure;
          if (!failure || !isSameBug(causeOf(part.program, *failure), cause))
            return false;
          culprits = std::move(part);
          return true;
        });
    if (!culprits || isModel(culprits->program))
      return false;
    ask(*culprits);
    for (std::optional<Case> part :
         {culprits, withoutOperators(subject, positions)})
      if (part) {
        part->passes.clear();
        compareValues(*part, checkProgram(part->program, part->target));
      }
    return true;
  }

  /// Returns false if the program was split, and its parts have been examined.
  bool runPipelines(const Reference &reference, Sharpness &sharpness,
                    bool isWhole) {
    std::vector<Case> cases = casesFor(reference.testCase);
    bool model = isModel(reference.testCase.program);
    for (auto [index, testCase] : llvm::enumerate(cases)) {
      if (model &&
          triedOnModel.contains({testCase.oracle, textsOf(testCase.passes)}))
        continue;
      // Whatever the time, each oracle gets to judge something.
      if (judged.contains(testCase.oracle) && isOutOfTime())
        continue;
      if (isWhole)
        report(nameOf(testCase.oracle), double(index) / double(cases.size()));
      Outcome outcome = judgeValues(
          compiler,
          Reference{testCase, reference.legality, reference.evaluation},
          firstJobOfValues(testCase));
      // Most of those pipelines have a pass that some program is refused by.
      if (testCase.oracle == Oracle::Optimizer && !testCase.userPasses &&
          outcome.refusingPass >= 0)
        continue;
      // One bug of the lowering would be met again by each of them, and one of
      // a back end under each of its options.
      if ((testCase.oracle == Oracle::Optimizer ||
           (!model && !compiler.capabilities().showsSteps)) &&
          outcome.failure &&
          !met.insert(bucketOf(compiler, testCase, *outcome.failure).key)
               .second)
        continue;
      if (model && outcome.failure &&
          splitAtFailure(reference.testCase, testCase, *outcome.failure))
        return false;
      if (model)
        triedOnModel.insert({testCase.oracle, textsOf(testCase.passes)});
      record(testCase, outcome);
      sharpness.compared += outcome.compared;
      sharpness.tight += outcome.tight;
      if (isWhole && wants(Oracle::Verifier) &&
          testCase.oracle == Oracle::Rewrite &&
          outcome.verdict == Verdict::Pass && reference.isConforming() &&
          !outcome.rewrites.empty())
        validateOutput(testCase);
    }
    return true;
  }

  void compareValues(const Case &subject, const Legality &legality) {
    EvalOptions evalOptions;
    evalOptions.progress = [&](double share) { report("evaluating", share); };
    Evaluation evaluation =
        evaluate(subject.program, subject.inputs, evalOptions);
    const std::optional<Stop> &stop = evaluation.stop;
    // When only the width of the sets is in the way, single operators can still
    // be judged.
    bool tooWide =
        stop && stop->cause != Stop::Cause::Illegal &&
        (!stop->violation.certain || stop->cause == Stop::Cause::Unsupported);
    if (stop)
      settle(verdictFor(*stop), stop->message, stop->violation.line);
    else if (!runPipelines({subject, legality, evaluation}, result.whole,
                           /*isWhole=*/true))
      return;
    if (tooWide || double(result.whole.tight) <
                       kSharpEnough * double(result.whole.compared))
      compareOperators(subject);
  }

  void compareOperators(Case subject) {
    subject.oracle = Oracle::Rewrite;
    subject.passes.clear();
    std::vector<size_t> positions = operatorPositions(subject.program);
    if (positions.size() < 2)
      return;
    KnownValues values = knownValues(subject);
    for (auto [index, position] : llvm::enumerate(positions)) {
      if (isOutOfTime())
        return;
      report("operator by operator", double(index) / double(positions.size()));
      std::optional<Case> part = subgraphOf(subject, values, {position});
      Outcome ignored;
      if (part && !part->program.body.results.empty())
        if (std::optional<Reference> reference =
                consultReference(*part, ignored))
          runPipelines(*reference, result.byOperator, /*isWhole=*/false);
    }
  }

  void compareParts(const Case &subject) {
    Random random(options.seed);
    auto total = double(operatorPositions(subject.program).size());
    result.checkedShare = 0;
    for (Part &part : cutIntoParts(withOracle(subject, Oracle::Rewrite))) {
      if (result.checkedShare > 0 && isOutOfTime())
        break;
      Case &testCase = part.testCase;
      // The part's own sizes must hold, even where its types hide them.
      Case revealed = testCase;
      revealShapes(revealed, /*sizes=*/true);
      std::vector<std::optional<Tensor>> none(testCase.inputs.size());
      Outcome ignored;
      if (llvm::errorToBool(drawInputs(revealed.program, none, random)
                                .moveInto(testCase.inputs)) ||
          !consultReference(testCase, ignored))
        continue;
      int64_t before = result.whole.compared;
      size_t findings = result.findings.size();
      triedOnModel.clear();
      compareValues(testCase, checkProgram(testCase.program, testCase.target));
      if (result.whole.compared == before && result.findings.size() == findings)
        continue;
      result.checkedShare += double(part.operators) / total;
      result.shrunkShare += part.shrunk ? double(part.operators) / total : 0;
    }
    result.checkedShare = std::min(result.checkedShare, 1.0);
    if (result.checkedShare == 0)
      settle(Verdict::Unsupported,
             "the program is too large, and no part of it could be checked");
  }

  Compiler &compiler;
  const ExamineOptions &options;
  Examination result;
  std::set<std::string> announced;
  std::set<std::pair<Oracle, std::vector<std::string>>> triedOnModel;
  std::set<Oracle> judged;
  /// Bucket keys.
  std::set<uint64_t> met;
  std::map<Oracle, std::string> skippedBy;
  std::optional<std::string> disputed;
};

} // namespace

void Examination::add(std::vector<Finding> found) {
  for (Finding &finding : found)
    if (std::ranges::find(findings, finding.signature, &Finding::signature) ==
        findings.end())
      findings.push_back(std::move(finding));
}

std::vector<Finding> examineText(Compiler &compiler,
                                 const ExamineOptions &options) {
  Examiner examiner(compiler, options);
  examiner.askForSurvival({.text = options.wholeText});
  return examiner.takeFindings();
}

Examination examine(Compiler &compiler, const Case &subject,
                    const ExamineOptions &options) {
  return Examiner(compiler, options).run(subject);
}

} // namespace tosafuzz
