// From a failing case to findings: confirm, reduce, blame and name.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

/// The version of the recipe for signatures. Stored signatures of another
/// version must be recomputed, by `triage` of the stored case.
inline constexpr int kSignatureVersion = 2;

struct TriageOptions {
  /// Go on to look for further, independent bugs in the same case.
  bool findAll = true;
};

/// Reduces a case that failed as `failure` says. Each finding is confirmed in a
/// fresh process. Empty if the failure never recurs. The same case always gives
/// the same findings.
std::vector<Finding> triage(Compiler &compiler, const Case &testCase,
                            const Failure &failure,
                            const TriageOptions &options = {});

/// Blames and names a case as it stands, without reducing it.
Finding explain(Compiler &compiler, const Case &testCase,
                const Failure &failure);

/// A cheap stand-in for the signature, costing at most about one more run.
struct Bucket {
  /// Failures with the same key very likely share a signature. One signature
  /// has many keys.
  uint64_t key = 0;
  /// The nodeTraits of the node that is probably at fault.
  std::optional<uint64_t> culprit;
  /// The nodeTraits of all the nodes that it took to fail, if those are few.
  std::vector<uint64_t> suspects;
  /// An external compiler fails so, and the linked MLIR does not.
  bool isExternalOnly = false;
};

Bucket bucketOf(Compiler &compiler, const Case &testCase,
                 const Failure &failure);

} // namespace tosafuzz
