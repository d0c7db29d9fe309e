// Sorts failures into buckets, so that a campaign need not triage each one. A
// bucket goes by where the failure showed, and by the few operators that are
// enough to show it.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// A cheap stand-in for the signature, costing at most about one more run.
struct Bucket {
  /// Failures with the same key very likely share a signature. One signature
  /// has many keys.
  uint64_t key = 0;
  /// The nodeTraits of the node that is probably at fault.
  std::optional<uint64_t> culprit;
  /// The name of the pass at fault, if that is below TOSA.
  std::string guiltyPass;
  /// settingAfter the passes before that one.
  unsigned setting = 0;
  /// The nodeTraits of all the nodes that it took to fail, if those are few.
  std::vector<uint64_t> needed;
  /// An external compiler fails so, and the linked MLIR does not.
  bool isExternalOnly = false;
  /// The key has all that the signature has, so it cannot hide a second bug.
  bool isExact = false;
};

Bucket bucketOf(Compiler &compiler, const Case &testCase,
                const Failure &failure);

/// The one bucket of all the wrong results of a back end that the `linked` MLIR
/// folds away, and that stay as wrong without any operator. Each operator that
/// folds would otherwise have buckets of its own.
std::optional<Bucket> bucketWithoutOperators(Compiler &backEnd,
                                             Compiler &linked,
                                             const Case &testCase,
                                             const Failure &failure);

} // namespace tosafuzz
