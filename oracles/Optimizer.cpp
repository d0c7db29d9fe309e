#include "oracles/Optimizer.h"

#include "oracles/Outcomes.h"
#include "oracles/ValueOracles.h"

namespace tosafuzz {

size_t loweringLength(llvm::ArrayRef<Pass> passes) {
  return passes.rend() - llvm::find_if(llvm::reverse(passes), lowersTosa);
}

Job firstJobOfOptimizer(const Case &testCase) {
  return firstJobOfValues(testCase);
}

Outcome judgeOptimizer(Compiler &compiler, const Case &testCase) {
  return judgeValues(compiler, testCase);
}

Outcome judgeWithoutRefusals(Compiler &compiler, Case &testCase) {
  constexpr int kMaxRefusals = 3;
  Outcome outcome = judgeCase(compiler, testCase);
  for (int refusals = 0;
       refusals < kMaxRefusals && testCase.oracle == Oracle::Optimizer &&
       !testCase.userPasses &&
       outcome.refusingPass >= int(loweringLength(testCase.passes));
       ++refusals) {
    // Those after a change of level are meant for the new one.
    auto refusing = testCase.passes.begin() + outcome.refusingPass;
    const PassInfo *info = findOptimizerPass(refusing->name());
    testCase.passes.erase(refusing, info && info->leaves != info->takes
                                        ? testCase.passes.end()
                                        : refusing + 1);
    outcome = judgeCase(compiler, testCase);
  }
  return outcome;
}

void insistOnSigns(Compiler &compiler, const Case &testCase, Outcome &outcome) {
  if (outcome.verdict != Verdict::Disputed || outcome.wrongSigns.empty() ||
      !endsBelowTosa(testCase.passes))
    return;
  Case lowered = testCase;
  lowered.passes.resize(loweringLength(testCase.passes));
  lowered.oracle = Oracle::Lowering;
  lowered.anyLevel = true;
  if (judgeCase(compiler, lowered).verdict != Verdict::Pass)
    return;
  Failure failure{Kind::Miscompile};
  failure.message = toString(outcome.wrongSigns.front());
  failure.symptom = Symptom::SignOfZero;
  failure.wrong = std::move(outcome.wrongSigns);
  fail(outcome, std::move(failure));
}

} // namespace tosafuzz
