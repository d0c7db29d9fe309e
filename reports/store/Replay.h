// Reruns regression entries and compares what happens with what is recorded.

#pragma once

#include "reports/store/Regressions.h"
#include "triage/Recheck.h"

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
  /// The entry is about other compilers, or says that this one cannot tell.
  NotForCompiler,
};

llvm::ArrayRef<Replayed> allReplayed();
/// "still fails", "cannot be judged".
llvm::StringRef nameOf(Replayed result);

/// Whether the result should turn a job red.
inline bool isRegression(Replayed result) {
  return result == Replayed::Regressed || result == Replayed::FailsDifferently;
}

inline bool isPassedOver(Replayed result) {
  return result == Replayed::OutsideTarget ||
         result == Replayed::NotForCompiler;
}

struct ReplayResult {
  std::string folder;
  Replayed result = Replayed::Unjudged;
  /// The entry's summary; the new failure; or why it cannot be judged.
  std::string detail;
  double seconds = 0;
};

/// Whether the compiler has the entry's bug, under any of its names.
Recheck recheck(Compiler &compiler, const Regression &entry);

/// The rule that a legal case would break with another target, or nothing.
std::string whyOutside(const Target &target, const Case &testCase);

/// Judges the entry's case in a fresh process. With a `baseline`, what that
/// does takes the place of the entry's status.
ReplayResult replayEntry(Compiler &compiler, const Regression &entry,
                         Compiler *baseline = nullptr);

} // namespace tosafuzz
