// Puts one given program to every oracle, and finds every bug that it shows.

#pragma once

#include "triage/Finding.h"

#include <functional>

namespace tosafuzz {

struct ExamineOptions {
  std::vector<Oracle> oracles;
  /// A user's pipeline, instead of the standard ones.
  std::optional<Passes> passes;
  /// Called with what is about to be done, and the share that is done.
  std::function<void(llvm::StringRef, double)> progress;
  /// Called with each failure before it is reduced, which may take minutes.
  std::function<void(const Failure &)> onFailure;
  /// TriageOptions::linked.
  Compiler *linked = nullptr;
  /// Source::uncut and Source::wholeText: what the subject was cut out of.
  std::optional<Program> uncut;
  std::string wholeText;
  /// Nothing new is begun once cpuSeconds() has passed this.
  double cpuDeadline = kInfinity;
  /// The subject is too large to run, and its inputs stand only for their
  /// shapes. Its parts are run instead, on values drawn from `seed`.
  bool inParts = false;
  uint64_t seed = 0;
  /// Go on to other inputs: see Exhaustive.h.
  bool exhaustive = false;
};

/// How many result elements were compared, and how many of those were tight.
struct Sharpness {
  int64_t compared = 0;
  int64_t tight = 0;
};

struct Examination {
  /// Pass only if each oracle could judge the program with some pipeline.
  Verdict verdict = Verdict::Pass;
  /// Why, for a verdict other than Pass and Finding.
  std::string reason;
  /// The line of the operator that the reason is about, or 0.
  uint32_t line = 0;
  bool beyondSpec = false;
  /// Legality::reason.
  std::string whyBeyondSpec;
  std::vector<Finding> findings;
  /// Each run that could not be judged, with the reason.
  std::vector<std::string> skipped;
  Sharpness whole;
  /// Where the whole program's results are loose, each operator is also checked
  /// on its own, on the real values of its operands.
  Sharpness byOperator;
  /// The share of the operators whose values were compared, and the share for
  /// which that took smaller sizes. Both are for ExamineOptions::inParts.
  double checkedShare = 1;
  double shrunkShare = 0;
  /// The time ran out, so some pipelines or parts were left out.
  bool ranOutOfTime = false;
  /// Those that broke a REQUIRE are among those tried, and were not run.
  uint64_t inputsTried = 0;
  uint64_t inputsUnpredictable = 0;
  bool exhaustive = false;

  /// Adds the findings whose signatures are not there yet.
  void add(std::vector<Finding> found);
};

/// Asks only that the passes survive ExamineOptions::wholeText, for a file of
/// which nothing can be evaluated.
std::vector<Finding> examineText(Compiler &compiler,
                                 const ExamineOptions &options);

/// The subject's own oracle and passes, if it has any, are tried too.
Examination examine(Compiler &compiler, const Case &subject,
                    const ExamineOptions &options);

} // namespace tosafuzz
