#include "fuzzers/campaign/SelfCheck.h"

#include "generators/Generator.h"
#include "generators/pipelines/Pipelines.h"
#include "oracles/Oracles.h"
#include "support/sandbox/Sandbox.h"

#include <csignal>

namespace tosafuzz {
namespace {

class FaultyCompiler : public Compiler {
public:
  FaultyCompiler(Compiler &honest, Kind fault) : honest(honest), fault(fault) {}

  Compilation run(const Job &job) override {
    if (fault == Kind::Crash)
      return crash();
    Job wrong = job;
    walk(wrong.program.body, [](Node &node) { node.op = Op::Sub; });
    return honest.run(wrong);
  }
  void restart() override { honest.restart(); }
  std::string id() const override { return honest.id(); }

private:
  static Compilation crash() {
    Sandbox sandbox(
        [](llvm::StringRef, Breadcrumbs &) {
          std::raise(SIGSEGV);
          return std::string();
        },
        {});
    SandboxReply reply = sandbox.call("crash");
    return {.status = reply.end == SandboxReply::End::Crashed
                          ? Status::Crashed
                          : Status::ToolError,
            .pass = 0,
            .message = reply.bytes};
  }

  Compiler &honest;
  Kind fault;
};

Case additionCase(Oracle oracle) {
  Case addition{.oracle = oracle};
  Program &program = addition.program;
  addition.inputs = {Tensor::ofInts(Element::I32, {2}, {5, 7}),
                     Tensor::ofInts(Element::I32, {2}, {1, 2})};
  Type type = addition.inputs[0].type();
  program.body.arguments = {program.addValue(type), program.addValue(type)};
  program.body.results = {program.addValue(type)};
  program.body.nodes = {
      {Op::Add, program.body.arguments, program.body.results}};
  addition.passes = standardPipelines(oracle, program).front();
  return addition;
}

} // namespace

llvm::Error selfCheck(Compiler &compiler, Oracle oracle) {
  auto failure = [](const llvm::Twine &what, const Outcome &outcome) {
    return llvm::createStringError(
        "the self-check failed: " + what + " gave the verdict '" +
        nameOf(outcome.verdict) +
        "': " + (outcome.failure ? outcome.failure->message : outcome.reason));
  };
  Case addition = additionCase(oracle);
  if (Outcome outcome = judgeCase(compiler, addition);
      outcome.verdict != Verdict::Pass)
    return failure("a correct addition", outcome);
  for (Kind fault : {Kind::Miscompile, Kind::Crash}) {
    FaultyCompiler saboteur(compiler, fault);
    Outcome outcome = judgeCase(saboteur, addition);
    if (!outcome.failure || outcome.failure->kind != fault)
      return failure("a deliberate " + nameOf(fault), outcome);
  }
  return llvm::Error::success();
}

} // namespace tosafuzz
