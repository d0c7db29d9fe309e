// Reruns regression entries and compares what happens with what is recorded.

#pragma once

#include "reports/store/Regressions.h"

namespace tosafuzz {

enum class Replayed : uint8_t {
  /// An open entry fails as recorded.
  StillFails,
  /// An open entry does not fail.
  NowPasses,
  /// A fixed entry does not fail.
  StillPasses,
  /// A fixed entry fails as it once did.
  Regressed,
  FailsDifferently,
  Unjudged,
  /// Not run, since the user's target lacks what it needs.
  OutsideTarget,
};

llvm::ArrayRef<Replayed> allReplayed();
/// "still fails", "cannot be judged".
llvm::StringRef nameOf(Replayed result);

/// Whether the result should turn a job red.
inline bool isRegression(Replayed result) {
  return result == Replayed::Regressed || result == Replayed::FailsDifferently;
}

struct ReplayResult {
  std::string folder;
  Replayed result = Replayed::Unjudged;
  /// The entry's summary; the new failure; or why it cannot be judged.
  std::string detail;
  double seconds = 0;
};

/// Whether a failure of the entry's case is the entry's bug. The compiler runs
/// only when the recorded kind, stage and symptom leave that open.
bool isSameBug(Compiler &compiler, const Regression &entry,
               const Failure &failure);

/// Judges a case in a fresh process, and a `flaky` one in several until it
/// fails.
Outcome rerun(Compiler &compiler, const Case &testCase, bool flaky);

/// The rule that a legal case would break with another target, or nothing.
std::string whyOutside(const Target &target, const Case &testCase);

/// Judges the entry's case in a fresh process. With a `baseline`, what that
/// does takes the place of the entry's status.
ReplayResult replayEntry(Compiler &compiler, const Regression &entry,
                         Compiler *baseline = nullptr);

struct ReplayOptions {
  std::optional<CompilerOptions> baseline;
  /// If set, the user's target, given a case's own.
  std::function<Target(const Target &)> retarget;
};

/// One result per folder, in their order, from `jobs` processes with a compiler
/// each. An entry that cannot be read cannot be judged.
std::vector<ReplayResult> replayAll(llvm::ArrayRef<std::string> folders,
                                    const CompilerOptions &compiler,
                                    unsigned jobs,
                                    const ReplayOptions &options = {});

} // namespace tosafuzz
