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

/// Names the pattern or the fold at fault in a pipeline that is cut. The IR
/// around it costs further runs, so it is there only `withIR`.
Blame blameStep(Compiler &compiler, const FailingCase &failing, bool withIR);

inline constexpr llvm::StringLiteral kFold = "fold";

/// A pattern's name without its template arguments: what the instances of one
/// piece of code share.
llvm::StringRef patternFamily(llvm::StringRef pattern);

} // namespace tosafuzz
