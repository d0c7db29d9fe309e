#include "oracles/Survival.h"

#include "compiler/diagnostics/Wording.h"
#include "oracles/Outcomes.h"
#include "tosa/spec/Operators.h"

namespace tosafuzz {

/// A pass may rightly run out of time or memory on a huge tensor.
static bool isSmall(const Program &program) {
  constexpr int64_t kMaxElements = 1 << 20;
  return llvm::all_of(program.types, [](const Type &type) {
    return !type.isStatic() || elementCount(type.shape) <= kMaxElements;
  });
}

/// The verifier sees some faults only once a pass has folded a shape or filled
/// in a size. Its diagnostic is then the refusal that the program deserves.
static bool isLateRefusal(const Program &program, const Legality &legality,
                          const Compilation &result) {
  if (legality.isLegal() || result.status != Status::InvalidIR ||
      !isFromTosaVerifier(result.message))
    return false;
  std::optional<Op> refused = parseOp(result.op);
  bool isDeserved = refused && refused == legality.violations.front().op;
  walk(program.body, [&](const Node &node) {
    isDeserved |=
        infoOf(node.op).family == Family::Shape && !isConstant(node.op);
  });
  return isDeserved;
}

bool asksForSurvival(const Case &testCase, const Legality &legality) {
  return !testCase.passes.empty() &&
         (!testCase.text.empty() ||
          (!legality.isLegal() && !legality.whyUnpredictable() &&
           isSmall(testCase.program) &&
           // What only a narrower target forbids is for the oracles that run
           // programs.
           !checkProgram(testCase.program).isLegal()));
}

Job firstJobOfSurvival(const Case &testCase) {
  return {.program = testCase.program,
          .text = testCase.text,
          .passes = testCase.passes};
}

Outcome judgeSurvival(Compiler &compiler, const Case &testCase,
                      const Legality &legality) {
  Outcome outcome;
  Compilation compilation =
      runJob(compiler, firstJobOfSurvival(testCase), outcome);
  if (isLateRefusal(testCase.program, legality, compilation) ||
      (!settleTrouble(outcome, compilation) && !legality.isLegal()))
    decline(outcome, Verdict::Invalid, toString(legality.violations.front()));
  if (!outcome.failure)
    return outcome;
  outcome.failure->beyondSpec = legality.isLegal();
  if (!legality.isLegal())
    outcome.failure->note = "The program is illegal and should be refused: " +
                            toString(legality.violations.front());
  return outcome;
}

} // namespace tosafuzz
