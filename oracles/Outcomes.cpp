#include "oracles/Outcomes.h"

#include "compiler/diagnostics/Frames.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Compilation runJob(Compiler &compiler, const Job &job, Outcome &outcome) {
  Compilation compilation = compiler.run(job);
  llvm::append_range(outcome.features, compilation.features);
  llvm::append_range(outcome.rewrites, compilation.rewrites);
  llvm::append_range(outcome.triedOps, compilation.triedOps);
  llvm::append_range(outcome.constants, compilation.constants);
  outcome.idlePasses = compilation.idlePasses;
  outcome.passSeconds += compilation.passSeconds;
  outcome.compilerSeconds += compilation.cpuSeconds;
  if (compilation.pass >= static_cast<int>(job.passes.size()))
    compilation.pass = -1;
  return compilation;
}

Failure failureOf(Kind kind, const Compilation &compilation) {
  Failure failure{kind, compilation.step, compilation.pass,
                  compilation.pattern};
  llvm::StringRef op = compilation.op;
  op.consume_front("tosa.");
  if (op.empty() && compilation.step == Stage::Verify)
    if (std::optional<Op> met = operatorOnStack(compilation.stack, Method::Any))
      op = nameOf(*met);
  failure.op = op;
  failure.message = compilation.message;
  failure.output = compilation.output;
  failure.stack = compilation.stack;
  // Where undefined behaviour strikes, or time runs out, varies from run to
  // run, so a crash and a hang are told apart by their pattern alone.
  if (kind != Kind::Crash && kind != Kind::Hang)
    failure.symptom = Symptom::worded(wordingOf(compilation.message));
  return failure;
}

void fail(Outcome &outcome, Failure failure) {
  outcome.verdict = Verdict::Finding;
  outcome.failure = std::move(failure);
}

void decline(Outcome &outcome, Verdict verdict, std::string reason) {
  outcome.verdict = verdict;
  outcome.reason = std::move(reason);
}

bool settleTrouble(Outcome &outcome, const Compilation &compilation) {
  switch (compilation.status) {
  case Status::Crashed:
    fail(outcome, failureOf(Kind::Crash, compilation));
    return true;
  case Status::Hung:
    fail(outcome, failureOf(Kind::Hang, compilation));
    return true;
  case Status::InvalidIR:
    fail(outcome, failureOf(Kind::InvalidIR, compilation));
    return true;
  case Status::ToolError:
    outcome.toolError = true;
    [[fallthrough]];
  case Status::Unsupported:
    decline(outcome, Verdict::Unsupported, compilation.message);
    return true;
  default:
    return false;
  }
}

} // namespace tosafuzz
