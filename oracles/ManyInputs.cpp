#include "oracles/ManyInputs.h"

#include "oracles/Optimizer.h"
#include "oracles/Outcomes.h"
#include "oracles/Retyping.h"
#include "oracles/ValueOracles.h"

#include <deque>

namespace tosafuzz {

bool takesMoreInputs(const Compiler &compiler, const Case &testCase) {
  // Variables would keep their values from one run to the next.
  return compiler.capabilities().takesMoreInputs && !testCase.anyLevel &&
         infoOf(testCase.oracle).runsAt == IRLevel::Llvm &&
         !testCase.inputs.empty() && testCase.program.variables.empty() &&
         llvm::none_of(testCase.passes, [](const Pass &pass) {
           return isRetypingPass(pass.name());
         });
}

Job firstJobOnManyInputs(const Case &testCase,
                         llvm::ArrayRef<std::vector<Tensor>> more) {
  Job job = firstJob(testCase);
  for (const std::vector<Tensor> &inputs : more)
    if (!evaluate(testCase.program, inputs).stop)
      job.moreInputs.push_back(inputs);
  return job;
}

Outcome judgeOnManyInputs(Compiler &compiler, Case &testCase,
                          llvm::ArrayRef<std::vector<Tensor>> more) {
  if (more.empty())
    return judgeWithoutRefusals(compiler, testCase);
  Outcome outcome;
  std::optional<Reference> first = consultReference(testCase, outcome);
  if (!first)
    return outcome;
  Job job = firstJobOfValues(testCase);
  std::deque<Case> variants;
  std::vector<Reference> references;
  for (const std::vector<Tensor> &inputs : more)
    if (Evaluation evaluation = evaluate(testCase.program, inputs);
        !evaluation.stop) {
      variants.emplace_back(testCase).inputs = inputs;
      references.push_back(
          {variants.back(), first->legality, std::move(evaluation)});
      job.moreInputs.push_back(inputs);
    }

  Compilation compilation = runJob(compiler, job, outcome);
  std::vector<std::vector<Tensor>> results = std::move(compilation.moreResults);
  // If the run did not end well, any of the sets may be why.
  bool oneByOne = compilation.step == Stage::Run && !references.empty() &&
                  compilation.status != Status::Done &&
                  compilation.status != Status::Unsupported;
  outcome = oneByOne ? judgeCase(compiler, testCase)
                     : settleValues(compiler, *first, job,
                                    std::move(compilation), std::move(outcome));
  if (outcome.verdict != Verdict::Pass)
    return outcome;
  for (auto [index, reference] : llvm::enumerate(references)) {
    Outcome further;
    if (!oneByOne && index >= results.size())
      break;
    if (!oneByOne)
      compareResults(reference, std::move(results[index]), further);
    // A finding has to show on its own inputs alone.
    if (oneByOne || further.failure)
      further = judgeCase(compiler, reference.testCase);
    if (further.failure) {
      testCase.inputs = reference.testCase.inputs;
      return further;
    }
    ++outcome.moreInputs;
    outcome.compared += further.compared;
    outcome.tight += further.tight;
  }
  return outcome;
}

} // namespace tosafuzz
