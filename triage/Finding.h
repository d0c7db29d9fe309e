// A failure that has been reduced, blamed and named.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// One thing that triage tried in order to find the guilty step.
struct Experiment {
  /// In words: "skip the pattern ConcatSliceOptimization".
  std::string change;
  /// Whether the case still failed.
  bool fails = false;
};

struct Blame {
  /// The first pass after which the program is wrong, or another stage.
  Step step;
  /// The rewrite pattern, "fold" for a fold, the trait that a pass
  /// wrongly trusted, or empty if there is none.
  std::string pattern;
  /// The operator that it was applied to, as nameOf(Op) spells it.
  std::string op;
  /// The IR just before and after the guilty step, in generic form. `after` is
  /// empty when the step did not end.
  std::string before;
  std::string after;
  /// What is wrong just after the guilty step, if that was seen. Later steps
  /// may make something else of it.
  struct Effect {
    Kind kind = Kind::Miscompile;
    Symptom symptom;
  };
  std::optional<Effect> effect;
  /// The evidence for all this.
  std::vector<Experiment> experiments;
};

inline constexpr int kLowestPriority = 4;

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
  /// Not reported: only the interpreter is wrong, or a pass is only slow.
  bool isRefuted = false;
  /// Compiler::id.
  std::string compiler;
  /// The compiler chooses its own passes, and shows no steps.
  bool isOfBackEnd = false;
  /// Names the causes that a maintainer would take as one issue.
  std::string family;
  /// For a known bug, what the newest compiler that was tried says of it.
  std::string onMain;
  /// For a known bug, where upstream tracks it.
  std::string link;
  /// From 1, the most urgent, to 4.
  int priority = kLowestPriority;
  /// What earlier recipes called it. These are only names for people to use:
  /// they never make a failure known.
  std::vector<std::string> formerSignatures;
};

} // namespace tosafuzz
