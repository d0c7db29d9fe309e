// From a failing case to findings: confirm, reduce, blame and name.

#pragma once

#include "triage/Blame.h"
#include "triage/Signature.h"

namespace tosafuzz {

struct TriageOptions {
  /// Go on to look for further, independent bugs in the same case.
  bool findAll = true;
  /// The linked MLIR, when the compiler is another. Where both fail alike, it
  /// does the search, at a hundredth of the cost.
  Compiler *linked = nullptr;
};

/// Reduces a case that failed as `failure` says. Findings are rerun in fresh
/// processes, and those that do not recur are marked flaky. Empty if the
/// failure never recurs. The same case always gives the same findings.
std::vector<Finding> triage(Compiler &compiler, const Case &testCase,
                            const Failure &failure,
                            const TriageOptions &options = {});

/// The linked MLIR's failure on the case, if it is just like the compiler's.
std::optional<FailingCase> sharedFailure(Compiler &linked, const Case &testCase,
                                         const Failure &failure);

/// Blames and names a case as it stands, without reducing it.
Finding explain(Compiler &compiler, const Case &testCase,
                const Failure &failure);

} // namespace tosafuzz
