#include "oracles/ValueOracles.h"

#include "compiler/diagnostics/Frames.h"
#include "oracles/Optimizer.h"
#include "oracles/Outcomes.h"
#include "oracles/Retyping.h"
#include "oracles/Rewrite.h"
#include "oracles/Verifier.h"
#include "passes/Pipeline.h"
#include "tosa/eval/Work.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

static bool makesLlvmOps(const Pass &pass) {
  const PassInfo *info = findOptimizerPass(pass.name());
  return info && (info->adds & stock::LlvmOps) != 0;
}

Job firstJobOfValues(const Case &testCase) {
  Job job{testCase.program, "", retypedInputs(testCase), testCase.passes};
  job.optLevel = testCase.optLevel;
  job.options = testCase.options;
  job.reparse = testCase.reparse;
  std::optional<IRLevel> level = infoOf(testCase.oracle).runsAt;
  if (testCase.oracle == Oracle::Optimizer && !testCase.userPasses) {
    // If the JIT stood in for the interpreter, a fault of the passes that it
    // adds would be taken for one of the case's.
    job.finish = llvm::any_of(testCase.passes, makesLlvmOps)
                     ? Finish::Execute
                     : Finish::Interpret;
  } else if (testCase.anyLevel) {
    job.finish = Finish::AtItsLevel;
  } else if (level == IRLevel::Tosa) {
    job.finish = Finish::Import;
  } else {
    job.finish = level == IRLevel::Llvm ? Finish::Execute : Finish::Interpret;
    // With no passes of its own, a case is for a compiler that has its own.
    job.forbidTosa = !testCase.passes.empty();
  }
  return job;
}

static std::string messageInStep(const Compilation &compilation) {
  return (compilation.step == Stage::None ? ""
                                          : nameOf(compilation.step) + ": ") +
         compilation.message;
}

/// A pass refused the program cleanly. Only a conforming program has a claim to
/// be compiled, and only on the passes that are meant for any such program.
static void judgeRefusal(const Reference &reference,
                         const Compilation &compilation, Outcome &outcome) {
  const Case &testCase = reference.testCase;
  bool lowering = lowersTosa(compilation.step.pass) ||
                  (compilation.pass < 0 &&
                   llvm::StringRef(compilation.op).starts_with("tosa."));
  bool rewriting = !lowersPrograms(testCase.oracle) &&
                   !isRetypingPass(compilation.step.pass);
  if (testCase.anyLevel || !reference.isConforming() ||
      (!lowering && !rewriting)) {
    outcome.refusingPass = compilation.pass;
    decline(outcome, Verdict::Unsupported, messageInStep(compilation));
    return;
  }
  fail(outcome, failureOf(lowering ? Kind::LoweringMissing : Kind::RejectsValid,
                          compilation));
}

/// Trouble in our own importer or interpreter is not the fault of what is under
/// test. Nor, for a user's passes, is trouble in the verifier before them or in
/// the passes that we add after them.
static bool isOurOwnStage(const Case &testCase,
                          const Compilation &compilation) {
  if (compilation.pass >= 0)
    return false;
  if (compilation.step == Stage::Import || compilation.step == Stage::Interpret)
    return compilation.status == Status::Crashed ||
           compilation.status == Status::Hung;
  return (testCase.anyLevel || testCase.oracle == Oracle::Optimizer) &&
         compilation.step != Stage::Run && compilation.status != Status::Done &&
         compilation.status != Status::Undefined &&
         compilation.status != Status::ToolError;
}

static void judgeCompilation(const Reference &reference,
                             Compilation compilation, bool isOpaque,
                             Outcome &outcome) {
  const Case &testCase = reference.testCase;
  if (isOurOwnStage(testCase, compilation)) {
    decline(outcome, Verdict::Unsupported, messageInStep(compilation));
    return;
  }
  if (compilation.status == Status::Hung &&
      (compilation.step == Stage::Run || compilation.step == Stage::Jit) &&
      workOf(testCase.program) > kMuchWork / 8) {
    decline(outcome, Verdict::Unsupported,
            "a large program ran out of time or memory, and may only be slow");
    return;
  }
  // It unrolls the loops of even a small program for many seconds.
  if (compilation.status == Status::Hung && compilation.step == Stage::Jit &&
      testCase.optLevel > 0) {
    decline(outcome, Verdict::Unsupported,
            "LLVM's optimiser ran out of time, and may only be slow");
    return;
  }
  if (compilation.status == Status::Hung && isInSolver(compilation.stack)) {
    decline(
        outcome, Verdict::Unsupported,
        nameOf(compilation.step) +
            " ran out of time in the Presburger solver, and may only be slow");
    return;
  }
  if (compilation.status == Status::PassFailed) {
    judgeRefusal(reference, compilation, outcome);
    return;
  }
  bool ran =
      compilation.status == Status::Undefined || compilation.step == Stage::Run;
  if (!ran && settleTrouble(outcome, compilation))
    return;
  if (compilation.program && !checkRewritten(reference, compilation, outcome))
    return;
  if (std::string reason = whyMeaningMayChange(testCase); !reason.empty()) {
    decline(outcome, Verdict::Unsupported, std::move(reason));
  } else if (compilation.status == Status::Undefined ||
             (compilation.status == Status::Crashed && !isOpaque)) {
    // What crashed is then the compiled program, and not the compiler.
    Failure failure = failureOf(Kind::Miscompile, compilation);
    failure.symptom = Symptom::Undefined;
    fail(outcome, std::move(failure));
  } else if (compilation.program) {
    runRewritten(reference, *compilation.program, outcome);
  } else if (compilation.results) {
    compareResults(reference, std::move(*compilation.results), outcome);
  } else if (!settleTrouble(outcome, compilation)) {
    decline(outcome, Verdict::Unsupported, "the compiler gave no results");
  }
}

Outcome judgeValues(Compiler &compiler, const Case &testCase) {
  return judgeValues(compiler, testCase, firstJobOfValues(testCase));
}

Outcome judgeValues(Compiler &compiler, const Case &testCase, const Job &job) {
  Outcome outcome;
  std::optional<Reference> reference = consultReference(testCase, outcome);
  return reference ? judgeValues(compiler, *reference, job) : outcome;
}

Outcome judgeValues(Compiler &compiler, const Reference &reference,
                    const Job &job) {
  Outcome outcome;
  Compilation compilation = runJob(compiler, job, outcome);
  return settleValues(compiler, reference, job, std::move(compilation),
                      std::move(outcome));
}

Outcome settleValues(Compiler &compiler, const Reference &reference,
                     const Job &job, Compilation compilation, Outcome outcome) {
  const Case &testCase = reference.testCase;
  Capabilities capabilities = compiler.capabilities();
  // To compile is all that can be asked of a compiler that runs nothing.
  if (compilation.status == Status::Done && !capabilities.executes)
    return outcome;
  if (compilation.status != Status::Refused) {
    judgeCompilation(reference, std::move(compilation),
                     !capabilities.showsSteps, outcome);
    insistOnSigns(compiler, testCase, outcome);
  } else if (!capabilities.showsSteps) {
    fail(outcome, failureOf(Kind::RejectsValid, compilation));
  } else if (!job.text.empty()) {
    fail(outcome, failureOf(Kind::InvalidIR, compilation));
  } else {
    // Whether the verifier may refuse this program is that oracle's question.
    Outcome verifier =
        testCase.anyLevel ? Outcome() : judgeVerifier(compiler, testCase);
    if (verifier.failure)
      return verifier;
    decline(outcome, Verdict::Unsupported,
            "the verifier refuses it: " + compilation.message);
  }
  if (outcome.failure)
    outcome.failure->beyondSpec = !reference.isConforming();
  return outcome;
}

Confirmation confirmWithJit(Compiler &compiler, const Case &testCase,
                            const Failure &failure) {
  Job job = firstJobOfValues(testCase);
  // The passes that the JIT adds are not under test here, and have bugs too.
  if (job.finish == Finish::Execute && testCase.oracle == Oracle::Optimizer &&
      failure.kind == Kind::Miscompile && !job.passes.empty()) {
    job.passes.pop_back();
    if (judgeValues(compiler, testCase, job).failure)
      return {"The machine code is wrong without the last pass too.",
              /*isRefuted=*/true};
    return {};
  }
  bool mayHaveBeenInterpreted =
      job.finish == Finish::Interpret || testCase.oracle == Oracle::Lowering ||
      (job.finish == Finish::AtItsLevel && endsBelowTosa(testCase.passes));
  if (!mayHaveBeenInterpreted || failure.wrong.empty())
    return {};
  job.finish = Finish::Execute;
  Outcome jit = judgeValues(compiler, testCase, job);
  if (jit.failure)
    return {"The interpreter found this, and the JIT confirms it."};
  if (jit.verdict == Verdict::Unsupported)
    return {"The interpreter found this; the JIT cannot run it (" + jit.reason +
            ")."};
  return {
      "The interpreter and the JIT disagree: the JIT's results are allowed.",
      /*isRefuted=*/true};
}

} // namespace tosafuzz
