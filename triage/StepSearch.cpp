#include "triage/StepSearch.h"

#include "compiler/diagnostics/Frames.h"
#include "oracles/Oracles.h"
#include "oracles/Retyping.h"
#include "oracles/ValueOracles.h"
#include "triage/Cause.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// Folding alone, for a compiler that lacks our own pass: no pattern has this
/// name.
constexpr llvm::StringLiteral kStockFoldPass =
    "canonicalize{enable-patterns=none}";

std::string opName(llvm::StringRef name) {
  name.consume_front("tosa.");
  return name.str();
}

bool isConversion(const Step &step) {
  return lowersTosa(step.pass) || isRetypingPass(step.pass);
}

/// Searches the steps of the last pass of a failing case.
class StepSearch {
public:
  StepSearch(Compiler &compiler, const FailingCase &failing, bool withIR)
      : compiler(compiler), failing(failing), lenient(failing.testCase),
        last(int(failing.testCase.passes.size()) - 1), withIR(withIR) {
    lenient.anyLevel = true;
  }

  Blame run() {
    Blame blame{Step::ofPass(failing.testCase.passes.back().name())};
    if (withIR)
      addPassIR(blame);
    // A pattern that dies on an unusual form may have been handed it, already
    // broken, by a fold.
    bool foldComesFirst =
        !failing.failure.pattern.empty() &&
        foldOnStack(failing.failure.stack).empty() &&
        causeOf(failing.testCase.program, failing.failure).isMishandling() &&
        blameFoldOnInput(blame);
    if (!foldComesFirst && !blameByStack(blame) && !blameTrait(blame))
      blameByTrial(blame);
    if (withIR && !blame.op.empty() && !blame.pattern.empty() &&
        blame.pattern != kFold)
      confirmPattern(blame);
    blame.experiments = std::move(experiments);
    return blame;
  }

private:
  /// A crash or a hang is charged to the innermost step that it interrupted.
  bool blameByStack(Blame &blame) const {
    const Failure &failure = failing.failure;
    // A verifier must take whatever TOSA a pass leaves, valid or not.
    std::optional<Op> verified = operatorOnStack(failure.stack, Method::Verify);
    if (std::string folded = foldOnStack(failure.stack); !folded.empty()) {
      blame.pattern = kFold;
      blame.op = folded;
    } else if (!failure.pattern.empty()) {
      blame.pattern = failure.pattern;
      blame.op = failure.op;
    } else if (verified) {
      blame.step = Stage::Verify;
      blame.op = nameOf(*verified);
    } else {
      return false;
    }
    return true;
  }

  /// A pass that moves operations as their traits allow is innocent if one of
  /// them then meets operands that it is not defined on.
  bool blameTrait(Blame &blame) const {
    const PassInfo *info = findPass(blame.step.pass);
    if (!info || failing.failure.symptom != Symptom::Undefined ||
        failing.failure.rule.empty())
      return false;
    blame.pattern = info->trusts;
    return !blame.pattern.empty();
  }

  void blameByTrial(Blame &blame) {
    // Folds fire inside most passes, and before any pattern does.
    if (blameFoldOnInput(blame))
      return;
    if (isFatal(failing.failure.kind))
      blameBySkipping(blame);
    else if (!blamePattern(blame))
      blame.op = lastOperator(failing.testCase.program);
  }

  bool blameFoldOnInput(Blame &blame) {
    // The passes of a case also decide the types that its results must have.
    Case shorter = lenient;
    shorter.passes.pop_back();
    return blameFold(shorter, firstJobOfValues(shorter), blame);
  }

  /// A pass that dies between its patterns may have been damaged by one of
  /// them. That is the last one without which it lives.
  void blameBySkipping(Blame &blame) {
    // A conversion gives up at an operator that it cannot convert, and so lives
    // whichever pattern is skipped. That only tells where there is no other.
    const Program &program = failing.testCase.program;
    if (isConversion(blame.step) &&
        (operatorCount(program) != 1 ||
         llvm::any_of(program.body.nodes,
                      [](const Node &node) { return !node.regions.empty(); })))
      return;
    Job job = firstJobOfValues(lenient);
    job.finish = Finish::Nothing;
    job.listPatterns = true;
    std::vector<Rewrite> tried = compiler.run(job).rewrites;
    job.listPatterns = false;
    std::set<std::string> skipped;
    for (const Rewrite &attempt : llvm::reverse(tried)) {
      bool isOther = isConversion(blame.step) &&
                     opName(attempt.op) != lastOperator(program);
      if (attempt.pass != last || isOther ||
          !skipped.insert(attempt.name).second)
        continue;
      job.disabledPatterns = {attempt.name};
      Status status = compiler.run(job).status;
      bool dies = status == Status::Crashed || status == Status::Hung;
      experiments.push_back({"skip the pattern " + attempt.name, dies});
      if (!dies)
        return charge(attempt, /*ownIR=*/false, blame);
    }
  }

  /// Judges a variant of the run, and records that.
  std::optional<Failure> experiment(const llvm::Twine &change,
                                    const Case &testCase, const Job &job) {
    Outcome outcome = judgeValues(compiler, testCase, job);
    if (outcome.verdict != Verdict::Unsupported)
      experiments.push_back({change.str(), outcome.failure.has_value()});
    return std::move(outcome.failure);
  }

  /// Where the pass can do without the pattern, the failure must go with it. If
  /// it stays, and goes with another pattern, that one is guilty.
  void confirmPattern(Blame &blame) {
    if (!compiler.capabilities().disablesPatterns || isConversion(blame.step) ||
        failing.failure.kind == Kind::Hang)
      return;
    auto staysWithout = [&](const std::string &pattern) {
      Job job = firstJobOfValues(lenient);
      job.disabledPatterns = {pattern};
      return experiment("skip the pattern " + pattern, lenient, job)
          .has_value();
    };
    if (!staysWithout(blame.pattern) || isFatal(failing.failure.kind))
      return;
    std::set<std::string> tried{blame.pattern};
    for (const Rewrite &rewrite : traceOf(firstJobOfValues(lenient)))
      if (tried.insert(rewrite.name).second && !rewrite.after.empty() &&
          !failureOn(rewrite.before) && failureOn(rewrite.after) &&
          !staysWithout(rewrite.name))
        return charge(rewrite, /*ownIR=*/true, blame);
  }

  /// Whether a failure on the way may be what later ends as ours.
  bool leadsToOurs(const Failure &earlier) const {
    const Program &program = failing.testCase.program;
    Cause ours = causeOf(program, failing.failure);
    Cause theirs = causeOf(program, earlier);
    return earlier.kind == ours.kind ||
           (ours.isMishandling() && theirs.isMishandling());
  }

  Job startingFrom(const std::string &text) const {
    Job job = firstJobOfValues(lenient);
    job.program = {};
    job.text = text;
    job.passes.clear();
    return job;
  }

  std::optional<Failure> failureOn(const std::string &text) const {
    if (text.empty())
      return std::nullopt;
    return judgeValues(compiler, lenient, startingFrom(text)).failure;
  }

  /// Blames the rewrite if it leaves the program wrong.
  bool blameIfWrong(const Rewrite &rewrite, Blame &blame) {
    std::optional<Failure> failure = failureOn(rewrite.after);
    if (!failure)
      return false;
    std::string step = rewrite.name + " on " + rewrite.op;
    experiments.push_back({"stop just before " + step, false});
    experiments.push_back({"stop just after " + step, true});
    charge(rewrite, /*ownIR=*/true, blame);
    if (failure->kind != failing.failure.kind)
      blame.effect = {failure->kind, failure->symptom};
    return true;
  }

  /// The traced rewrites of a job's last pass.
  std::vector<Rewrite> traceOf(Job job) const {
    job.trace = true;
    job.finish = Finish::Nothing;
    std::vector<Rewrite> rewrites = compiler.run(job).rewrites;
    llvm::erase_if(rewrites, [&](const Rewrite &rewrite) {
      return rewrite.pass + 1 != int(job.passes.size());
    });
    return rewrites;
  }

  void addPassIR(Blame &blame) const {
    Job job = firstJobOfValues(lenient);
    job.trace = true;
    job.finish = Finish::Nothing;
    std::vector<std::string> texts = compiler.run(job).texts;
    if (int(texts.size()) <= last) {
      // A crash takes the texts with it.
      job.passes.pop_back();
      texts = compiler.run(job).texts;
    }
    texts.resize(last + 2);
    blame.before = texts[last];
    blame.after = texts[last + 1];
  }

  static void charge(const Rewrite &rewrite, bool ownIR, Blame &blame) {
    blame.pattern = rewrite.name;
    blame.op = opName(rewrite.op);
    if (ownIR) {
      blame.before = rewrite.before;
      blame.after = rewrite.after;
    }
  }

  /// Whether folding after `job` is enough to fail, and if so which fold.
  bool blameFold(const Case &testCase, Job job, Blame &blame) {
    job.passes.emplace_back(
        compiler.capabilities().foldsAlone ? kFoldPass : kStockFoldPass);
    std::optional<Failure> failure =
        experiment("fold, and apply no pattern", testCase, job);
    if (!failure || !leadsToOurs(*failure))
      return false;
    blame.pattern = kFold;
    blame.op =
        failure->pattern.empty() ? foldOnStack(failure->stack) : failure->op;
    if (failure->kind != failing.failure.kind)
      blame.effect = {failure->kind, failure->symptom};
    if (!blame.op.empty())
      return true;
    blame.op = lastOperator(failing.testCase.program);
    if (!withIR && operatorCount(failing.testCase.program) == 1 &&
        job.passes.size() == 1 && job.text.empty())
      return true;
    for (const Rewrite &fold : traceOf(job))
      if (blameIfWrong(fold, blame))
        break;
    return true;
  }

  bool blamePattern(Blame &blame) {
    // A conversion keeps the old operations until it ends, so the IR between
    // its patterns says nothing.
    std::vector<Rewrite> seen = failing.rewrites;
    llvm::erase_if(
        seen, [&](const Rewrite &rewrite) { return rewrite.pass != last; });
    bool converts = isConversion(blame.step);
    if (converts && !seen.empty())
      return blameLastRewrite(seen, blame);
    std::vector<Rewrite> rewrites = traceOf(firstJobOfValues(lenient));
    if (converts || rewrites.empty() || rewrites.front().after.empty())
      return blameLastRewrite(rewrites.empty() ? seen : rewrites, blame);

    // Between patterns, the pass's driver folds and moves constants.
    const Rewrite *previous = nullptr;
    for (const Rewrite &rewrite : rewrites) {
      if ((!previous || rewrite.before != previous->after) &&
          failureOn(rewrite.before))
        break;
      if (blameIfWrong(rewrite, blame))
        return true;
      previous = &rewrite;
    }
    if (!previous)
      return false;
    blame.before = previous->after;
    return blameFold(lenient, startingFrom(previous->after), blame);
  }

  /// The last rewrite of the program's last operator, or else of any operator
  /// of TOSA.
  bool blameLastRewrite(llvm::ArrayRef<Rewrite> rewrites, Blame &blame) const {
    std::string sink = lastOperator(failing.testCase.program);
    if (isRetypingPass(blame.step.pass) && parseOp(failing.failure.op))
      sink = failing.failure.op;
    auto fitness = [&](const Rewrite &rewrite) {
      std::optional<Op> op = parseOp(rewrite.op);
      if (!op || !llvm::StringRef(rewrite.op).starts_with("tosa."))
        return isConversion(blame.step) ? 0 : 1;
      return opName(rewrite.op) == sink ? 4 : isConstant(*op) ? 2 : 3;
    };
    const Rewrite *chosen = nullptr;
    for (const Rewrite &rewrite : rewrites)
      if (fitness(rewrite) >= (chosen ? fitness(*chosen) : 1))
        chosen = &rewrite;
    if (chosen)
      charge(*chosen, /*ownIR=*/false, blame);
    return chosen != nullptr;
  }

  Compiler &compiler;
  const FailingCase &failing;
  /// The case, taking IR at any level.
  Case lenient;
  int last;
  bool withIR;
  std::vector<Experiment> experiments;
};

} // namespace

std::string lastOperator(const Program &program) {
  for (const Node &node : llvm::reverse(program.body.nodes))
    if (!isConstant(node.op))
      return nameOf(node.op).str();
  return program.body.nodes.empty()
             ? ""
             : nameOf(program.body.nodes.back().op).str();
}

Blame searchSteps(Compiler &compiler, const FailingCase &failing,
                  Effort effort) {
  return StepSearch(compiler, failing, effort == Effort::Full).run();
}

} // namespace tosafuzz
