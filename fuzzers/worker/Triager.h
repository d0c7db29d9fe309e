// Buckets and triages the failures of one compiler. An external one starts a
// process for each job, so the linked MLIR does the search wherever it fails in
// just the same way. The compiler itself still confirms each finding.

#pragma once

#include "triage/Triage.h"

#include "triage/BucketKey.h"
#include <map>

namespace tosafuzz {

class Triager {
public:
  /// `linked` may be null.
  Triager(Compiler &compiler, Compiler *linked)
      : compiler(compiler), linked(linked) {}

  /// A failure that is worded and placed like an earlier one, in a program that
  /// has the operators which that one needed, gets its bucket at no cost.
  Bucket bucket(const Case &testCase, const Failure &failure);
  /// Empty if the case no longer fails.
  std::vector<Finding> triageCase(const Case &testCase);

  Compiler &compiler;

private:
  Compiler *linked;
  /// Keyed by `appearanceOf` the failure.
  std::map<uint64_t, std::vector<Bucket>> buckets;
};

} // namespace tosafuzz
