#include "triage/Blame.h"

#include "compiler/diagnostics/Frames.h"
#include "oracles/Oracles.h"
#include "oracles/Retyping.h"
#include "oracles/ValueOracles.h"
#include "passes/Pipeline.h"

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

/// The operator that the results come from, for want of a better suspect.
std::string lastOperator(const Program &program) {
  for (const Node &node : llvm::reverse(program.body.nodes))
    if (!isConstant(node.op))
      return nameOf(node.op).str();
  return program.body.nodes.empty()
             ? ""
             : nameOf(program.body.nodes.back().op).str();
}

/// The case with only its first `count` passes, judged where they leave it.
Case prefixOf(const Case &testCase, size_t count) {
  Case prefix = testCase;
  prefix.passes.resize(count);
  if (testCase.anyLevel)
    return prefix;
  prefix.anyLevel = llvm::any_of(prefix.passes, lowersTosa);
  if (!prefix.anyLevel)
    prefix.oracle = Oracle::Rewrite;
  else if (lowersTosa(prefix.passes.back()))
    prefix.oracle = Oracle::Lowering;
  if (prefix.oracle != Oracle::Codegen)
    prefix.optLevel = 0;
  return prefix;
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
    const Failure &failure = failing.failure;
    Blame blame{Step::ofPass(failing.testCase.passes.back().name())};
    if (withIR)
      addPassIR(blame);
    if (!failure.pattern.empty()) {
      blame.pattern = failure.pattern;
      blame.op = failure.op;
      return blame;
    }
    if (std::optional<Op> folded = operatorOnStack(failure.stack, Method::Fold)) {
      blame.pattern = kFold;
      blame.op = nameOf(*folded);
      return blame;
    }
    // A verifier must take whatever TOSA a pass leaves, valid or not.
    if (std::optional<Op> verified = operatorOnStack(failure.stack, Method::Verify)) {
      blame.step = Stage::Verify;
      blame.op = nameOf(*verified);
      return blame;
    }
    // Folds fire inside most passes, and before any pattern does.
    Job folding = firstJobOfValues(lenient);
    folding.passes.pop_back();
    if (blameFold(folding, blame))
      return blame;
    bool ended = failure.kind != Kind::Crash && failure.kind != Kind::Hang;
    if (ended && !blamePattern(blame))
      blame.op = lastOperator(failing.testCase.program);
    return blame;
  }

private:
  bool failsAlike(const Outcome &outcome) const {
    return outcome.failure && outcome.failure->kind == failing.failure.kind;
  }

  Job startingFrom(const std::string &text) const {
    Job job = firstJobOfValues(lenient);
    job.program = {};
    job.text = text;
    job.passes.clear();
    return job;
  }

  bool isWrong(const std::string &text) const {
    return !text.empty() &&
           failsAlike(judgeValues(compiler, lenient, startingFrom(text)));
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
  bool blameFold(Job job, Blame &blame) const {
    job.passes.push_back(kFoldPass.str());
    Outcome outcome = judgeValues(compiler, lenient, job);
    if (outcome.verdict == Verdict::Unsupported) {
      job.passes.back() = kStockFoldPass;
      outcome = judgeValues(compiler, lenient, job);
    }
    if (!failsAlike(outcome))
      return false;
    blame.pattern = kFold;
    blame.op = outcome.failure->pattern.empty()
                   ? lastOperator(failing.testCase.program)
                   : outcome.failure->op;
    if (!outcome.failure->pattern.empty() ||
        (!withIR && operatorCount(failing.testCase.program) == 1 &&
         job.passes.size() == 1 && job.text.empty()))
      return true;
    for (const Rewrite &fold : traceOf(job))
      if (isWrong(fold.after)) {
        charge(fold, /*ownIR=*/true, blame);
        break;
      }
    return true;
  }

  bool blamePattern(Blame &blame) const {
    // A conversion keeps the old operations until it ends, so the IR between
    // its patterns says nothing. One that retypes runs the same few patterns on
    // every operation, so neither does their name.
    if (isRetypingPass(blame.step.pass))
      return false;
    std::vector<Rewrite> seen = failing.rewrites;
    llvm::erase_if(
        seen, [&](const Rewrite &rewrite) { return rewrite.pass != last; });
    bool converts = lowersTosa(blame.step.pass);
    if (converts && !seen.empty())
      return blameLastRewrite(seen, blame);
    std::vector<Rewrite> rewrites = traceOf(firstJobOfValues(lenient));
    if (converts || rewrites.empty() || rewrites.front().after.empty())
      return blameLastRewrite(rewrites.empty() ? seen : rewrites, blame);

    // Between patterns, the pass's driver folds and moves constants.
    const Rewrite *previous = nullptr;
    for (const Rewrite &rewrite : rewrites) {
      if ((!previous || rewrite.before != previous->after) &&
          isWrong(rewrite.before))
        break;
      if (isWrong(rewrite.after)) {
        charge(rewrite, /*ownIR=*/true, blame);
        return true;
      }
      previous = &rewrite;
    }
    if (!previous)
      return false;
    blame.before = previous->after;
    return blameFold(startingFrom(previous->after), blame);
  }

  /// The last rewrite of the program's last operator, or else of any operator
  /// of TOSA.
  bool blameLastRewrite(llvm::ArrayRef<Rewrite> rewrites, Blame &blame) const {
    std::string sink = lastOperator(failing.testCase.program);
    auto fitness = [&](const Rewrite &rewrite) {
      std::optional<Op> op = parseOp(rewrite.op);
      if (!op || !llvm::StringRef(rewrite.op).starts_with("tosa."))
        return lowersTosa(blame.step.pass) ? 0 : 1;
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
};

/// Whether the failure lies in one of the case's own passes.
bool isInPasses(const FailingCase &failing) {
  const Case &testCase = failing.testCase;
  const Failure &failure = failing.failure;
  if (!comparesValues(testCase.oracle) || testCase.passes.empty() ||
      failure.kind == Kind::LoweringMissing ||
      failure.kind == Kind::RejectsValid || failure.step == Stage::Verify)
    return false;
  // A `codegen` case that was not cut is right until we compile it further.
  return failure.pass >= 0 || testCase.anyLevel ||
         testCase.oracle != Oracle::Codegen;
}

} // namespace

std::optional<FailingCase> tryCase(Compiler &compiler, Case testCase) {
  Outcome outcome = judgeCase(compiler, testCase);
  if (!outcome.failure)
    return std::nullopt;
  return FailingCase{std::move(testCase), std::move(*outcome.failure),
                 std::move(outcome.rewrites)};
}

FailingCase cutPipeline(Compiler &compiler, FailingCase failing) {
  const Case &whole = failing.testCase;
  if (!comparesValues(whole.oracle))
    return failing;
  size_t count = failing.failure.pass >= 0 ? failing.failure.pass + 1
                                           : whole.passes.size();
  for (size_t length = 1; length <= count; ++length) {
    Case prefix = prefixOf(whole, length);
    if (prefix == whole)
      break;
    if (std::optional<FailingCase> earlier = tryCase(compiler, std::move(prefix)))
      return std::move(*earlier);
  }
  return failing;
}

Blame blameStep(Compiler &compiler, const FailingCase &failing, bool withIR) {
  if (isInPasses(failing))
    return StepSearch(compiler, failing, withIR).run();
  const Failure &failure = failing.failure;
  Blame blame{failure.step == Stage::None ? Stage::Codegen : failure.step,
              failure.pattern, failure.op};
  if (blame.op.empty())
    blame.op = lastOperator(failing.testCase.program);
  return blame;
}

llvm::StringRef patternFamily(llvm::StringRef pattern) {
  return pattern.split('<').first;
}

} // namespace tosafuzz
