// Why a finding is a bug: the rule that it breaks, and how the expected value
// comes about.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

/// The rule, with its section of the specification.
std::string ruleOf(const Finding &finding);

/// For a wrong value, a line for each input and each operator:
/// "mul([127], [127]) = [16129]". Of a large tensor only the start is shown.
std::vector<std::string> workedValues(const Finding &finding);

} // namespace tosafuzz
