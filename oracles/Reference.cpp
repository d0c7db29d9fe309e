#include "oracles/Reference.h"

#include "oracles/Outcomes.h"
#include "oracles/Retyping.h"

namespace tosafuzz {

Verdict verdictFor(const Stop &stop) {
  if (stop.cause == Stop::Cause::Unpredictable)
    return Verdict::Unpredictable;
  return stop.cause == Stop::Cause::Illegal ? Verdict::Invalid
                                            : Verdict::Unsupported;
}

std::optional<Reference> consultReference(const Case &testCase,
                                          Outcome &outcome) {
  Legality legality = checkProgram(testCase.program, testCase.target);
  if (!legality.isLegal()) {
    decline(outcome, Verdict::Invalid, toString(legality.violations.front()));
    return std::nullopt;
  }
  Evaluation evaluation = evaluate(testCase.program, testCase.inputs);
  if (evaluation.stop) {
    decline(outcome, verdictFor(*evaluation.stop), evaluation.stop->message);
    return std::nullopt;
  }
  return Reference{testCase, std::move(legality), std::move(evaluation)};
}

/// What sort of thing the compiler got wrong.
static Symptom symptomOf(const WrongResult &wrong) {
  switch (wrong.mismatch) {
  case Mismatch::Type:
    return Symptom::Shape;
  case Mismatch::LostNaN:
    return Symptom::LostNaN;
  case Mismatch::LostInfinity:
    return Symptom::LostInfinity;
  case Mismatch::Values:
    return Symptom::Values;
  }
  llvm_unreachable("not a Mismatch");
}

/// The farthest that an element is from the middle of its allowed interval, as
/// a share of the way to the interval's end.
static double worstError(const Allowed &allowed, const Tensor &actual) {
  if (!isFloat(allowed.element()) || allowed.exact())
    return 0;
  double worst = 0;
  for (int64_t i = 0, size = allowed.size(); i < size; ++i) {
    FloatSet set = allowed.setAt(i);
    if (double bound = set.high / 2 - set.low / 2;
        set.specials == 0 && bound > 0)
      worst = std::max(worst,
                       std::abs(actual.floatAt(i) - (set.low + bound)) / bound);
  }
  return std::min(worst, 1.0);
}

void compareResults(const Reference &reference, std::vector<Tensor> results,
                    Outcome &outcome) {
  const Case &testCase = reference.testCase;
  restoreResultTypes(testCase, results);
  Judgement judgement = judgeResults(testCase.program, testCase.inputs,
                                     reference.evaluation, results);
  outcome.compared = judgement.compared;
  outcome.tight = judgement.tight;
  if (operatorCount(testCase.program) == 1 && judgement.wrong.empty() &&
      !judgement.disputed)
    for (auto [allowed, actual] :
         llvm::zip(reference.evaluation.results, results))
      outcome.worstError =
          std::max(outcome.worstError, worstError(allowed, actual));
  outcome.wrongSigns = std::move(judgement.wrongSigns);
  if (judgement.disputed)
    decline(
        outcome, Verdict::Disputed,
        "a result is allowed only by the lenient reading of the specification");
  if (judgement.wrong.empty())
    return;
  Failure failure{Kind::Miscompile};
  failure.message = toString(judgement.wrong.front());
  failure.symptom = symptomOf(judgement.wrong.front());
  failure.wrong = std::move(judgement.wrong);
  fail(outcome, std::move(failure));
}

} // namespace tosafuzz
