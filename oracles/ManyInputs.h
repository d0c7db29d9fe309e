// Judges one compilation on several sets of inputs.

#pragma once

#include "oracles/Oracles.h"

namespace tosafuzz {

/// Whether the compiler can run the case's machine code again on other inputs,
/// which costs far less than compiling it.
bool takesMoreInputs(const Compiler &compiler, const Case &testCase);

/// The first job that judgeOnManyInputs will ask for.
Job firstJobOnManyInputs(const Case &testCase,
                         llvm::ArrayRef<std::vector<Tensor>> more);

/// As judgeWithoutRefusals, and then on each of `more` that is predictable. If
/// one of those fails, it takes the place of the case's inputs.
Outcome judgeOnManyInputs(Compiler &compiler, Case &testCase,
                          llvm::ArrayRef<std::vector<Tensor>> more);

} // namespace tosafuzz
