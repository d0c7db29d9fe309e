// A failure that has been reduced, blamed and named.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

struct Blame {
  /// The first pass after which the program is wrong, or another stage.
  Step step;
  /// The rewrite pattern, "fold" for a fold, or empty if there is none.
  std::string pattern;
  /// The operator that it was applied to, as nameOf(Op) spells it.
  std::string op;
  /// The IR just before and after the guilty step, in generic form. `after` is
  /// empty when the step did not end.
  std::string before;
  std::string after;
};

/// One thing that triage tried in order to find the guilty step.
struct Experiment {
  /// In words: "skip the pattern ConcatSliceOptimization".
  std::string change;
  /// Whether the case still failed.
  bool fails = false;
};

struct Finding {
  /// Names the root cause. Printable ASCII without spaces.
  std::string signature;
  /// Of the reduced case.
  Failure failure;
  Blame blame;
  /// The operators of the reduced program besides constants, in order.
  std::vector<std::string> ops;
  Case reduced;
  Case original;
  /// It did not recur every time in a fresh process.
  bool flaky = false;
  /// Compiler::id.
  std::string compiler;
  /// Names the causes that a maintainer would take as one issue.
  std::string family;
  /// From 1, the most urgent, to 4.
  int priority = 4;
  /// The evidence for `blame`.
  std::vector<Experiment> experiments;
  /// What earlier recipes called it. These are only names for people to use:
  /// they never make a failure known.
  std::vector<std::string> formerSignatures;
};

} // namespace tosafuzz
