// Says from which sizes on a reduced case fails.

#pragma once

#include "triage/Blame.h"

namespace tosafuzz {

/// One experiment for each large size of the case's operands: whether the
/// failure stays when that is one less. Returns a sentence on those without
/// which it goes, such as "It fails from 17 input channels on.", or nothing.
std::string explainSizes(Compiler &compiler, const Case &testCase,
                         std::vector<Experiment> &experiments);

} // namespace tosafuzz
