// What turns an unattended job red.

#pragma once

#include "fuzzers/worker/TriageQueue.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Stats.h"

namespace tosafuzz {

struct FailOn {
  /// Every kind but `lowering-missing`, and no flaky findings.
  FailOn();
  /// Takes the names of kinds, "flaky", "all" and "none".
  static llvm::Expected<FailOn> parse(llvm::ArrayRef<std::string> failOn);

  /// Whether it is new, still there, and of a kind that counts.
  bool failsOn(const StoredFinding &stored) const;
  /// Whether triage could make such a finding of it.
  bool mayFailOn(const WaitingFailure &failure) const;
  /// Why a run with these counts must not look green, if so.
  llvm::Error checkHealth(const Stats &run) const;

  std::vector<Kind> kinds;
  bool flaky = false;
  /// The least share of cases that must be neither unsupported nor
  /// unpredictable.
  double minJudged = 0.25;
};

} // namespace tosafuzz
