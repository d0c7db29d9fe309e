// Guesses and triage for one compiler. An external one starts a process for
// each step, so the linked MLIR does the legwork wherever it fails in just the
// same way. The compiler itself still confirms, blames and names each finding.

#pragma once

#include "triage/Triage.h"

#include <map>

namespace tosafuzz {

class Triager {
public:
  /// `linked` may be null.
  Triager(Compiler &compiler, Compiler *linked)
      : compiler(compiler), linked(linked) {}

  /// A failure that is worded and placed like an earlier one, in a program that
  /// has that one's suspects, gets its guess again at no cost.
  Bucket bucket(const Case &testCase, const Failure &failure);
  /// Empty if the case no longer fails.
  std::vector<Finding> triageCase(const Case &testCase);

  Compiler &compiler;

private:
  /// The linked MLIR's failure on the case, if it is like the compiler's.
  std::optional<Failure> likeFailure(const Case &testCase,
                                     const Failure &failure);

  Compiler *linked;
  /// The compiler's finding, by the signature of the linked MLIR's.
  std::map<std::string, Finding> confirmed;
  /// By what was to be seen of the failure.
  std::map<uint64_t, std::vector<Bucket>> buckets;
};

} // namespace tosafuzz
