#include "oracles/Rewrite.h"

#include "oracles/Outcomes.h"
#include "oracles/Retyping.h"
#include "tosa/eval/Work.h"

namespace tosafuzz {

static Failure failureFrom(Kind kind, const Violation &violation,
                           llvm::StringRef lead) {
  Failure failure{kind};
  failure.op = violation.op ? nameOf(*violation.op) : "variable";
  failure.rule = violation.rule->name;
  failure.message = lead.str() + toString(violation);
  failure.symptom = Symptom::worded(failure.rule);
  return failure;
}

/// Whether a pass has begun to leave the dialect, which is then no fault.
static bool isPartlyLowered(const Program &program) {
  bool lowered = false;
  walk(program.body, [&](const Node &node) {
    lowered |= infoOf(node.op).family == Family::Foreign ||
               node.op == Op::ApplyScale ||
               node.attrs.text(Attr::Form) == "ARITH";
  });
  return lowered;
}

bool checkRewritten(const Reference &reference, const Compilation &compilation,
                    Outcome &outcome) {
  const Case &testCase = reference.testCase;
  Failure failure{Kind::InvalidIR};
  if (!compilation.strayAttributes.empty()) {
    failure.message =
        "a pass added an attribute that the operator does not define: " +
        compilation.strayAttributes.front();
    failure.symptom = Symptom::UndefinedAttribute;
    fail(outcome, std::move(failure));
    return false;
  }
  const Program &rewritten = *compilation.program;
  Legality legality = checkProgram(rewritten, testCase.target);
  bool mustConform = reference.isConforming() &&
                     !(testCase.anyLevel && isPartlyLowered(rewritten));
  if (!legality.isLegal()) {
    const Violation &violation = legality.violations.front();
    // Of a program beyond the specification, only ERROR_IFs are demanded.
    if (mustConform || violation.rule->kind == RuleKind::Error)
      fail(outcome,
           failureFrom(Kind::InvalidIR, violation, "after the passes, "));
    else
      decline(outcome, Verdict::Unsupported,
              "after the passes, " + toString(violation));
    return false;
  }
  if (mustConform && legality.conformance != Conformance::Conforming) {
    failure.message =
        "the passes took a conforming program beyond the specification: " +
        legality.reason;
    failure.symptom = {Symptom::NoLongerConforming, wordingOf(legality.reason)};
    fail(outcome, std::move(failure));
    return false;
  }
  return true;
}

void runRewritten(const Reference &reference, const Program &rewritten,
                  Outcome &outcome) {
  // Most passes leave a model as it is, and evaluating it again takes seconds.
  if (workOf(rewritten) > kMuchWork &&
      rewritten == reference.testCase.program) {
    for (const Allowed &result : reference.evaluation.results) {
      outcome.compared += result.size();
      outcome.tight += result.tightCount();
    }
    return;
  }
  Evaluation run =
      evaluate(rewritten, retypedInputs(reference.testCase), {.nominal = true});
  if (!run.stop) {
    std::vector<Tensor> results;
    results.reserve(run.results.size());
    for (const Allowed &result : run.results)
      results.push_back(result.representative());
    compareResults(reference, std::move(results), outcome);
    return;
  }
  const Stop &stop = *run.stop;
  if (stop.cause == Stop::Cause::Unsupported || !stop.violation.rule) {
    decline(outcome, Verdict::Unsupported, "after the passes, " + stop.message);
    return;
  }
  Failure failure = failureFrom(Kind::Miscompile, stop.violation,
                                "after the passes, on these inputs, ");
  failure.symptom =
      stop.cause == Stop::Cause::Illegal ? Symptom::Shape : Symptom::Undefined;
  fail(outcome, std::move(failure));
}

} // namespace tosafuzz
