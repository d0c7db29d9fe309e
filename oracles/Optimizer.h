// The `optimizer` oracle: do the passes below TOSA keep the meaning?

#pragma once

#include "oracles/Oracles.h"

namespace tosafuzz {

/// How many of the passes it takes to leave TOSA.
size_t loweringLength(llvm::ArrayRef<Pass> passes);

/// As judgeCase, but a pass below TOSA that cleanly refuses the program is
/// taken out of the case, and the others are judged without it.
Outcome judgeWithoutRefusals(Compiler &compiler, Case &testCase);

/// Where the outcome is disputed only because a zero has the other sign, and
/// the lowering alone has the right one, makes it a finding. TOSA may leave the
/// sign open, but no pass below it may change one.
void insistOnSigns(Compiler &compiler, const Case &testCase, Outcome &outcome);

} // namespace tosafuzz
