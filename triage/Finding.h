// A failure that has been reduced, blamed and named.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

struct Blame {
  /// The name of the first pass after which the program is wrong, or a stage
  /// such as "verify".
  std::string pass;
  /// The rewrite pattern, "fold" for a fold, or empty if there is none.
  std::string pattern;
  /// The operator that it was applied to, as nameOf(Op) spells it.
  std::string op;
  /// The IR just before and after the guilty step, in generic form. `after` is
  /// empty when the step did not end.
  std::string before;
  std::string after;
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
};

} // namespace tosafuzz
