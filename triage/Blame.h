// Finds the step of the compiler that is at fault.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

/// A case together with how it fails.
struct FailingCase {
  Case testCase;
  Failure failure;
  /// The rewrites that the failing run applied.
  std::vector<Rewrite> rewrites;
};

/// Judges a case; nothing unless that gives a finding.
std::optional<FailingCase> tryCase(Compiler &compiler, Case testCase);

/// Cuts the pipeline after the first pass that leaves the program wrong, and
/// gives the case the cheapest oracle that can see that. The failure may change
/// to an earlier one, which is then the cause of the first.
FailingCase cutPipeline(Compiler &compiler, FailingCase failing);

/// If the passes leave a sound program that the verifier wrongly refuses, that
/// program as a case for the `verifier` oracle.
std::optional<FailingCase> wronglyRefusedOutput(Compiler &compiler,
                                                const FailingCase &failing);

enum class Effort : uint8_t {
  /// Enough to tell whether a smaller case has the same cause.
  Quick,
  /// Also the IR around the guilty step, and the experiments that confirm it.
  Full,
};

/// Names the pattern or the fold at fault in a pipeline that is cut.
Blame blameStep(Compiler &compiler, const FailingCase &failing, Effort effort);

inline constexpr llvm::StringLiteral kFold = "fold";

} // namespace tosafuzz
