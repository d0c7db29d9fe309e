// What a case exercised, in terms that fire on every run. Block coverage cannot
// tell a NaN from a number, nor one element type from another.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// Hashes, the same in every process and each particular to the case's oracle:
/// the compiler's own features, each operator's operand forms and classes of
/// value, the broken rule, and the kind of failure.
std::vector<uint64_t> semanticFeatures(const Case &testCase,
                                       const Outcome &outcome);

} // namespace tosafuzz
