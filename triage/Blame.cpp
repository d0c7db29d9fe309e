#include "triage/Blame.h"

#include "compiler/diagnostics/Frames.h"
#include "oracles/Oracles.h"
#include "oracles/Retyping.h"
#include "oracles/ValueOracles.h"
#include "passes/Pipeline.h"

#include "compiler/diagnostics/Wording.h"
#include "oracles/Optimizer.h"
#include "passes/Lowering.h"
#include "triage/Cause.h"
#include "triage/StepSearch.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// The case with only its first `count` passes, judged where they leave it.
Case prefixOf(const Case &testCase, size_t count) {
  Case prefix = testCase;
  prefix.passes.resize(count);
  if (testCase.anyLevel &&
      (testCase.oracle != Oracle::Optimizer || testCase.userPasses))
    return prefix;
  prefix.anyLevel = llvm::any_of(prefix.passes, lowersTosa);
  if (testCase.oracle == Oracle::Optimizer && endsBelowTosa(prefix.passes))
    prefix.anyLevel = true;
  else if (!prefix.anyLevel)
    prefix.oracle = Oracle::Rewrite;
  else if (lowersTosa(prefix.passes.back()))
    prefix.oracle = Oracle::Lowering;
  if (prefix.oracle != Oracle::Codegen)
    prefix.optLevel = 0;
  return prefix;
}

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

/// A `codegen` case may go wrong only in the passes that the compiler adds to
/// reach machine code. This spells them out as far as the interpreter can run
/// their output, and cuts after the first that leaves the program wrong.
std::optional<FailingCase> cutInLowering(Compiler &compiler,
                                         const FailingCase &failing) {
  Case longer = failing.testCase;
  if (!compiler.capabilities().showsSteps || longer.oracle != Oracle::Codegen ||
      failing.failure.kind != Kind::Miscompile || longer.anyLevel)
    return std::nullopt;
  longer.anyLevel = true;
  longer.optLevel = 0;
  for (const Pass &pass : passesToLLVM(/*fp8=*/false)) {
    longer.passes.push_back(pass);
    Job job = firstJobOfValues(longer);
    job.finish = Finish::Interpret;
    Outcome outcome = judgeValues(compiler, longer, job);
    if (outcome.failure)
      return tryCase(compiler, std::move(longer));
    if (outcome.verdict == Verdict::Unsupported)
      break;
  }
  return std::nullopt;
}

/// Records that the failure goes without the guilty pass, and stays when that
/// alone is run on its input.
void confirmPass(Compiler &compiler, const Case &testCase, Blame &blame) {
  Case lenient = testCase;
  lenient.anyLevel = true;
  std::string name = testCase.passes.back().name().str();
  std::vector<Experiment> done;
  auto record = [&](std::string change, const Outcome &outcome) {
    if (outcome.verdict != Verdict::Unsupported)
      done.push_back({std::move(change), outcome.failure.has_value()});
  };
  Case shorter = lenient;
  shorter.passes.pop_back();
  record("skip the pass " + name, judgeValues(compiler, shorter));
  if (!shorter.passes.empty()) {
    Job alone = firstJobOfValues(lenient);
    std::vector<std::string> texts = compiler
                                         .run({.program = shorter.program,
                                               .passes = shorter.passes,
                                               .trace = true})
                                         .texts;
    if (texts.size() == testCase.passes.size()) {
      alone.text = texts.back();
      alone.passes = {testCase.passes.back()};
      record("run " + name + " alone on its input",
             judgeValues(compiler, lenient, alone));
    }
  }
  blame.experiments.insert(blame.experiments.begin(), done.begin(), done.end());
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
  Case whole = failing.testCase;
  if (!comparesValues(whole.oracle)) {
    if (failing.failure.passes.empty() && failing.failure.pass >= 0 &&
        !whole.passes.empty())
      failing.testCase.passes.resize(failing.failure.pass + 1);
    return failing;
  }
  size_t count = failing.failure.pass >= 0 ? failing.failure.pass + 1
                                           : whole.passes.size();
  // A pass that only notices broken IR is innocent. Printing and parsing find
  // some that the verifier lets through.
  whole.reparse |=
      count > 1 && causeOf(whole.program, failing.failure).isBreakage;
  // A lowering that is right as a whole has no step that is wrong.
  size_t first = 1;
  if (size_t lowering = loweringLength(whole.passes);
      whole.oracle == Oracle::Optimizer && lowering != 0 && lowering < count &&
      !tryCase(compiler, prefixOf(whole, lowering)))
    first = lowering + 1;
  for (size_t length = first; length <= count; ++length) {
    Case prefix = prefixOf(whole, length);
    if (length == count)
      prefix.reparse = failing.testCase.reparse;
    if (prefix == failing.testCase)
      break;
    if (std::optional<FailingCase> earlier =
            tryCase(compiler, std::move(prefix)))
      return std::move(*earlier);
  }
  if (std::optional<FailingCase> later = cutInLowering(compiler, failing))
    return std::move(*later);
  return failing;
}

std::optional<FailingCase> wronglyRefusedOutput(Compiler &compiler,
                                                const FailingCase &failing) {
  const Case &testCase = failing.testCase;
  const Failure &failure = failing.failure;
  if ((failure.kind != Kind::InvalidIR &&
       failure.kind != Kind::ShapeInference) ||
      !isFromTosaVerifier(failure.message))
    return std::nullopt;
  Job job{testCase.program};
  job.passes = failure.passes.empty() ? testCase.passes : failure.passes;
  job.finish = Finish::Import;
  job.verify = false;
  std::optional<Program> output = compiler.run(job).program;
  if (!output || !checkProgram(*output, testCase.target).isLegal())
    return std::nullopt;
  // Sound also means that it runs on the case's inputs.
  if (!testCase.inputs.empty())
    if (std::optional<Stop> stop = evaluate(*output, testCase.inputs).stop;
        stop && stop->cause == Stop::Cause::Illegal)
      return std::nullopt;
  Case refused{std::move(*output), testCase.inputs, Oracle::Verifier};
  refused.target = testCase.target;
  std::optional<FailingCase> again = tryCase(compiler, std::move(refused));
  if (!again || again->failure.kind != Kind::RejectsValid ||
      again->failure.message != failure.message)
    return std::nullopt;
  return again;
}

Blame blameStep(Compiler &compiler, const FailingCase &failing, Effort effort) {
  if (isInPasses(failing)) {
    Blame blame = searchSteps(compiler, failing, effort);
    if (effort == Effort::Full)
      confirmPass(compiler, failing.testCase, blame);
    return blame;
  }
  const Failure &failure = failing.failure;
  Blame blame{failure.step == Stage::None ? Stage::Codegen : failure.step,
              failure.pattern, failure.op};
  if (std::string folded = foldOnStack(failure.stack); !folded.empty()) {
    blame.pattern = kFold;
    blame.op = folded;
  }
  if (blame.op.empty())
    blame.op = lastOperator(failing.testCase.program);
  // Nothing can be run here, so a pass's last rewrite is all the evidence.
  if (blame.pattern.empty() && failure.passes.empty() &&
      failure.kind == Kind::InvalidIR)
    for (const Rewrite &rewrite : failing.rewrites)
      if (std::optional<Op> op = parseOp(rewrite.op);
          rewrite.pass == failure.pass && op &&
          nameOf(*op) == lastOperator(failing.testCase.program)) {
        blame.pattern = rewrite.name;
        blame.op = nameOf(*op);
      }
  if (effort == Effort::Full && blame.step == Stage::Verify)
    blame.experiments.push_back(
        {"run no pass",
         compiler.run({failing.testCase.program}).status != Status::Done});
  return blame;
}

} // namespace tosafuzz
