// Programs without a meaning that we know, which the compiler's verifier lets
// in. A pass may refuse such a program, but must not crash, hang or leave
// invalid IR.

#pragma once

#include "oracles/Verdict.h"
#include "tosa/spec/Legality.h"

namespace tosafuzz {

/// Whether this is the question that a `verifier` case asks.
bool asksForSurvival(const Case &testCase, const Legality &legality);

Job firstJobOfSurvival(const Case &testCase);
Outcome judgeSurvival(Compiler &compiler, const Case &testCase,
                      const Legality &legality);

} // namespace tosafuzz
