// Finds the pattern or the fold at fault inside one pass.

#pragma once

#include "triage/Blame.h"

namespace tosafuzz {

/// The last pass of `failing` must be the first after which it fails.
Blame searchSteps(Compiler &compiler, const FailingCase &failing,
                  Effort effort);

/// The operator that the results come from, for want of better evidence.
std::string lastOperator(const Program &program);

} // namespace tosafuzz
